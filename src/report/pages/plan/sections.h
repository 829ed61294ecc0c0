/* The parts of a plan's page that other pages show too. */
#ifndef EW_REPORT_PAGES_PLAN_SECTIONS_H
#define EW_REPORT_PAGES_PLAN_SECTIONS_H

#include "report/pages/run/run.h"

/* `plan` is what `evowatt plan` has under "result". */

/* What the choice aims at, and a warning if the power is an estimate. */
void ew_plan_goal(ew_page *page, const json_t *plan);
/* Such as "core_mhz 1380 (sampled), 12% less energy and 3% more time than the fastest". */
const char *ew_plan_choice(ew_page *page, const json_t *task);
/* A table of the mean cross-validated errors of `count` tasks from the `first`. */
void ew_plan_errors(ew_page *page, const json_t *plan, size_t first, size_t count);

/* A section for each task, with its front, its fit and Mei's model. */
void ew_plan_sections(ew_page *page, const json_t *plan);

#endif
