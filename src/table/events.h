/* The column that says whether a time ended in an event, and columns that look like such a pair. */
#ifndef EW_TABLE_EVENTS_H
#define EW_TABLE_EVENTS_H

#include "table/typing.h"

/* Writes 1 or 0 for each kept row, and 0 for a gap. `counts_from_one` is set if the codes were 1
 * and 2. */
ew_status ew_read_events(const ew_typing *typing, uint8_t *events, bool *counts_from_one,
                         ew_error *error);

/* Fails for a time that is negative. */
ew_status ew_check_times(const ew_typing *typing, ew_error *error);

/* If the target is a follow-up time or an event, leaves out the features that are so too: by their
 * names, or as copies of the event. */
ew_status ew_leave_out_outcomes(ew_typing *typing, ew_error *error);

#endif
