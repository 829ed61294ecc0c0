/* What the builders of results share. A builder gives NULL without memory, and takes over the
 * values that it is given, NULL included, so that only the finished report needs a check. */
#ifndef EW_REPORT_JSON_JSON_H
#define EW_REPORT_JSON_JSON_H

#include <jansson.h>

#include "evowatt/report.h"

/* The "format" of the reports that are written, and that pages are drawn from. */
enum { EW_RESULT_FORMAT = 1 };

/* {"format", "evowatt", "command", "result", "run"}. The run has no "arguments" until
 * ew_report_set_arguments. */
json_t *ew_json_document(const char *command, json_t *result, json_t *run);
/* The same, as the last step of a public builder. */
ew_status ew_json_finish(const char *command, json_t *result, json_t *run, ew_report **report,
                         ew_error *error);
/* A copy of what a public builder was given as its run, which may be NULL. */
json_t *ew_json_run(const ew_report *run);
/* As ew_report_json, for any value. `flags` are Jansson's. */
void ew_json_dump(const json_t *value, FILE *stream, size_t flags);

/* After a failure the container is freed, and NULL from then on. */
void ew_json_push(json_t **array, json_t *item);
void ew_json_put(json_t **object, const char *key, json_t *item);
/* `object` with the members of `more`. */
json_t *ew_json_merge(json_t *object, json_t *more);

/* null for NaN and infinity, which JSON lacks. */
json_t *ew_json_figure(double value);
json_t *ew_json_count(uint64_t value);
/* Words that are not UTF-8 keep their ASCII. The list ends with NULL. */
json_t *ew_json_word(const char *word);
json_t *ew_json_words(char *const *words);

/* energy.c */

json_t *ew_json_parts(unsigned parts);
/* The object under "energy". The trace is that of the meter's last run. */
json_t *ew_json_energy(const ew_meter *meter, const ew_energy *energy);
/* {"joules", "low", "high"}, or null. */
json_t *ew_json_estimate(const ew_energy *energy);
/* One of several runs: {"seconds", "cpu_seconds", "joules", "estimate"}. */
json_t *ew_json_repeat(const ew_energy *energy);
/* `energy` may be NULL, for the sensors without their figures. */
json_t *ew_json_sensors(const ew_meter *meter, const ew_energy *energy);
json_t *ew_json_gaps(const ew_meter *meter);

/* ranks.c: the "energy" of a whole job, from what ew_report_merge_ranks takes. */
json_t *ew_json_merge_energy(const json_t *own, const json_t *ranks);

/* mapping.c */
json_t *ew_json_mapping(const ew_mapping_report *report);

#endif
