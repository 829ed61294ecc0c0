/* What the results on a table share. */
#ifndef EW_REPORT_JSON_SCORES_H
#define EW_REPORT_JSON_SCORES_H

#include "report/json/json.h"

/* {NAME, NAME_interval} */
json_t *ew_json_interval(const char *name, ew_estimate figure);
/* Those that go with the target; AUC only if `ranked`. */
json_t *ew_json_scores(const ew_scores *scores, ew_task task, bool ranked);
/* {by_class, confusion} */
json_t *ew_json_class_report(const ew_dataset *dataset, const ew_class_report *report);
/* null for NULL. */
json_t *ew_json_risk_groups(const ew_risk_groups *groups);
/* The first `classes` names; null for none. */
json_t *ew_json_class_names(const ew_dataset *dataset, uint32_t classes);
/* The names of `count` features. */
json_t *ew_json_features(const ew_dataset *dataset, const uint32_t *features, size_t count);

/* A copy of `run`, with the notes on reading the table. */
json_t *ew_json_table_run(const ew_report *run, const ew_dataset *dataset);

#endif
