/* What sacct's columns hold. */
#ifndef EW_IO_SCHEDULE_SACCT_COLUMNS_H
#define EW_IO_SCHEDULE_SACCT_COLUMNS_H

#include "base/strings/text.h"

typedef enum ew_sacct_type {
    EW_SACCT_WORD,    /* of a column that is not known; it holds no delimiter */
    EW_SACCT_NOTHING, /* after the last delimiter of --parsable */
    EW_SACCT_ID,
    EW_SACCT_MOMENT,
    EW_SACCT_DURATION,
    EW_SACCT_AMOUNT,
    EW_SACCT_TRES,
    EW_SACCT_LIST, /* these two have commas */
    EW_SACCT_FREE  /* a user's text, with any delimiter or line break */
} ew_sacct_type;

/* EW_SACCT_WORD for a name that is not known. */
ew_sacct_type ew_sacct_type_of(ew_text name);
bool ew_sacct_fits(ew_sacct_type type, ew_text cell);
/* For a message, such as "like 1-02:03:04". */
const char *ew_sacct_expectation(ew_sacct_type type);

#endif
