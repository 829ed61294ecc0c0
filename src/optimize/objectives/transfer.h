/* An objective in a record, for a process that lacks its files. */
#ifndef EW_OPTIMIZE_OBJECTIVES_TRANSFER_H
#define EW_OPTIMIZE_OBJECTIVES_TRANSFER_H

#include "base/record.h"
#include "evowatt/objective.h"

void ew_objective_write(const ew_objective *objective, ew_record *record);
/* A source file is compiled again, since the processor may differ. The caller frees *objective,
 * even after a failure. */
ew_status ew_objective_read(ew_record *record, ew_objective **objective, ew_error *error);

#endif
