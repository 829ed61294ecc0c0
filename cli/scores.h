/* Scores of predictions, as JSON and for people. The JSON is NULL without memory. */
#ifndef EW_CLI_SCORES_H
#define EW_CLI_SCORES_H

#include "cli/document.h"
#include "evowatt/io.h"

/* {NAME, NAME_interval} */
json_t *interval_json(const char *name, ew_estimate figure);
/* Those that go with the target; AUC only if `ranked`. */
json_t *scores_json(const ew_scores *scores, bool classes, bool ranked);
/* {by_class, confusion} */
json_t *class_report_json(const ew_dataset *dataset, const ew_class_report *report);
/* The first `classes` names; null for none. */
json_t *class_names_json(const ew_dataset *dataset, uint32_t classes);

/* Balanced accuracy, or R2. */
double headline_of(const ew_scores *scores);
/* Such as "logistic regression" or "5-NN". */
typedef struct model_words {
    char text[32];
} model_words;
model_words describe_model(ew_model_kind model, bool classes, uint32_t neighbours);

/* A line with the label, then each figure that applies, with its interval. */
void print_score_titles(FILE *stream, bool classes);
void print_scores(FILE *stream, const char *label, const ew_scores *scores);
void print_class_report(FILE *stream, const ew_dataset *dataset, const ew_class_report *report);

#endif
