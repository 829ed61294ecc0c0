/* Finds the name that a person most likely meant. */
#ifndef EW_BASE_STRINGS_SUGGEST_H
#define EW_BASE_STRINGS_SUGGEST_H

#include <stddef.h>

/* The fewest insertions, deletions, replacements and swaps of neighbours that turn one string into
   the other. Letter case is ignored, and bytes past the 64th count only by their number. */
size_t ew_edit_distance(const char *first, const char *second);

#endif
