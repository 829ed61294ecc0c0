/* Text as the readers keep it: in Unicode's composed form, so that equal text has equal bytes. */
#ifndef EW_IO_TEXT_H
#define EW_IO_TEXT_H

#include "base/strings/text.h"

/* Brings *text into NFC, perhaps as a *copy that ends in a NUL and that the caller frees. Text that
   is not UTF-8 stays as it is. False without memory. */
bool ew_text_compose(ew_text *text, char **copy);

#endif
