/* Tells serial numbers and clocks from measurements. */
#ifndef EW_TABLE_SCREEN_SERIAL_H
#define EW_TABLE_SCREEN_SERIAL_H

#include "table/screen/screen.h"

/* Whether neighbouring rows have like targets, so that a row's place says much about its own. */
bool ew_rows_follow_target(const ew_table_screen *screen);

/* Whether the profiled numbers lie much further apart at both ends, as measurements do. */
bool ew_has_thin_tails(const ew_profile *profile);

/* Whether the profiled numbers were given out class by class, or about in a numeric target's order.
 */
bool ew_is_serial(ew_table_screen *screen);

#endif
