/* An objective in a record, for a process that lacks its files. */
#ifndef EW_OPTIMIZE_OBJECTIVES_TRANSFER_H
#define EW_OPTIMIZE_OBJECTIVES_TRANSFER_H

#include "base/record.h"
#include "evowatt/objective.h"

void ew_objective_write(const ew_objective *objective, ew_record *record);
/* The caller frees *objective, even after a failure. */
ew_status ew_objective_read(ew_record *record, ew_objective **objective, ew_error *error);
/* Follows the reading. It compiles a source file again, since the processor may differ. */
ew_status ew_objective_load(ew_objective *objective, ew_error *error);

#endif
