/* The sections that commands share. They describe the document's "run". */
#ifndef EW_REPORT_PAGES_RUN_RUN_H
#define EW_REPORT_PAGES_RUN_RUN_H

#include "report/page.h"

/* run.c: time, energy, the workers and their plan, as far as the run has them. */
void ew_page_run(ew_page *page);
/* The time and the energy in one sentence, and any plan. */
void ew_page_run_briefly(ew_page *page);
/* Such as "Xeon, 4 threads, avx2", for the open cell or paragraph. */
void ew_page_hardware(ew_page *page, const json_t *worker);
/* How a search ended, such as "ran out of time", from the name of its stop. */
const char *ew_page_ending(const char *stop);

/* timeline.c: the figures of the workers' shares and of power. */
void ew_page_timeline(ew_page *page, const json_t *run);

/* energy.c */

/* Such as "the CPU and part of the GPUs", from two lists of parts. `partly` may be NULL. */
const char *ew_page_parts(ew_page *page, const json_t *parts, const json_t *partly);
void ew_page_energy_facts(ew_page *page, const json_t *run);
/* What the sensors do and do not see. With `every_sensor`, also those outside the total. */
void ew_page_energy_sources(ew_page *page, const json_t *energy, bool every_sensor);
void ew_page_sensors(ew_page *page, const json_t *sensors, bool every_sensor);
/* Why parts of the machine give no measurement. */
void ew_page_gaps(ew_page *page, const json_t *gaps);

/* plan.c */

/* Such as "core_mhz 1380, threads 4", from an object with a key for each knob in use. */
const char *ew_page_setting(ew_page *page, const json_t *setting);
/* What a search has under "run.plan". Writes nothing if that is null. */
void ew_page_search_plan(ew_page *page, const json_t *plan);

/* command.c: the command that repeats the run, as a sentence and a line for the shell. A search
 * that a clock or a signal stopped gives its `evaluations`; others give NaN. */
void ew_page_command(ew_page *page, double evaluations);

#endif
