#ifndef EW_OPTIMIZE_OBJECTIVES_TEXT_FILE_H
#define EW_OPTIMIZE_OBJECTIVES_TEXT_FILE_H

#include "evowatt/status.h"

enum { EW_MOST_TEXT_BYTES = 4 << 20 };

/* A small file's text, without a byte-order mark, and with a line feed at each line end. The caller
 * frees it; NULL after a failure. */
ew_status ew_read_text_file(const char *path, char **text, ew_error *error);

#endif
