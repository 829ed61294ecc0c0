/* The forms in which a selection reaches the user. */
#ifndef EW_CLI_SELECT_OUTPUT_H
#define EW_CLI_SELECT_OUTPUT_H

#include "cli/folder.h"
#include "cli/table_job.h"

typedef struct select_result {
    const ew_dataset *dataset;
    const ew_grouping *grouping;
    const ew_selection *selection;
} select_result;

/* json.c: the object under "result"; NULL without memory. */
json_t *selection_json(const select_result *result);

/* evidence.c */
void print_evidence(const select_result *result);

/* summary.c */
void print_summary(const select_result *result, const search_run *run);

/* verdict.c */
/* Sentences that say what the held-out scores do and do not show. */
typedef struct verdict {
    size_t count;
    char sentences[8][200];
} verdict;

verdict judge_selection(const ew_selection *selection);
void print_held_out(const select_result *result);

/* tables.c: the names of all that select writes into --out, and the writing. */
extern const char *const SELECT_OUTPUTS[];
extern const char MODEL_FILE[];
ew_status stage_selection(const output_folder *folder, const select_result *result,
                          const json_t *document, ew_error *error);
/* Without feature groups, the feature's. */
const char *group_name(const select_result *result, uint32_t group);
uint32_t folds_that_chose(const ew_held_out *held_out, uint32_t group);

#endif
