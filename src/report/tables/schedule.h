/* The tables and the script of a simulation. */
#ifndef EW_REPORT_TABLES_SCHEDULE_H
#define EW_REPORT_TABLES_SCHEDULE_H

#include "io/schedule/simulation.h"

void ew_write_tasks_csv(const ew_simulation *simulation, FILE *out);
void ew_write_placements_csv(const ew_simulation *simulation, FILE *out);
void ew_write_servers_csv(const ew_simulation *simulation, FILE *out);
/* Returns false without memory. */
bool ew_write_slurm(const ew_simulation *simulation, FILE *out);

#endif
