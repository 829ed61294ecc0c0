/* Keeps text from steering a terminal. */
#ifndef EW_BASE_STRINGS_MASK_H
#define EW_BASE_STRINGS_MASK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns the first character's size in bytes, or 0 if it is not valid UTF-8. */
size_t ew_decode_utf8(const char *text, size_t left, uint32_t *code);

/* Puts '?' for each byte of a control character, of a Unicode direction character, and of broken
 * UTF-8. With `layout`, line feeds and tabs stay. */
void ew_mask_controls(char *text, size_t length, bool layout);
/* The size in bytes of the control or direction character at the start of `text`, or 0 if none is
 * there. `code` gets its number. */
size_t ew_control_at(const char *text, size_t length, uint32_t *code);

#endif
