/* The forms in which a selection reaches the user. */
#ifndef EW_CLI_SELECT_OUTPUT_H
#define EW_CLI_SELECT_OUTPUT_H

#include "cli/folder.h"
#include "cli/table_job.h"

/* json.c: the object under "result"; NULL without memory. */
json_t *selection_json(const ew_dataset *dataset, const ew_selection *selection);

/* summary.c */
void print_summary(const table_job *job, const ew_selection *selection);
/* Sentences that say what the held-out scores do and do not show; NULL past the last. */
const char *held_out_verdict(const ew_held_out *held_out, size_t index);

/* tables.c: the names of all that select writes into --out, and the writing. */
extern const char *const SELECT_OUTPUTS[];
ew_status write_folder(const output_folder *folder, const ew_dataset *dataset,
                       const ew_selection *selection, const json_t *document, ew_error *error);

#endif
