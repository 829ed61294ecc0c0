/* The parts of a plan's page that other pages show too. */
#ifndef EW_IO_REPORT_PAGES_PLAN_SECTIONS_H
#define EW_IO_REPORT_PAGES_PLAN_SECTIONS_H

#include "report/page.h"

/* `plan` is what `evowatt plan` has under "result". */

/* Such as "core_mhz 1380, threads 4", from an object with a key for each knob. */
const char *ew_plan_setting(ew_page *page, const json_t *plan, const json_t *setting);

/* A section for each task, with its front, its fit and Mei's model. */
void ew_plan_sections(ew_page *page, const json_t *plan);

/* What a search has under "run.plan". Writes nothing if that is null. */
void ew_plan_of_search(ew_page *page, const json_t *plan);

#endif
