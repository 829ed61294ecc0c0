/* The folder of --out. A run's files gather in a subfolder, and take the place of the earlier run's
 * only when all are whole. */
#ifndef EW_CLI_FOLDER_H
#define EW_CLI_FOLDER_H

#include <limits.h>

#include "cli/document.h"
#include "cli/options.h"

/* Start from {.outputs = ..., .lock = -1}. */
typedef struct output_folder {
    const char *path; /* NULL for none */
    bool resume, overwrite;
    const char *const *outputs; /* besides the result and its report; ends with NULL */
    const char *journal;        /* NULL, or the file that the run rewrites as it goes */
    int lock;
    bool created;
    char *staging;
    char *journal_path; /* in `staging` as long as an earlier run has to be kept */
    bool replaces;
    bool has_earlier_run, has_checkpoint;
    char *rank_path;
} output_folder;

extern const char RESULT_FILE[], REPORT_FILE[], CHECKPOINT_FILE[], MODEL_FILE[];

/* Takes an output_folder. */
extern const option_spec search_folder_options[];

/* Makes and locks the folder, and refuses to lose an earlier run or `input`, which may be NULL.
 * A launcher's ranks all get the same arguments, so rank N above 0 takes the subfolder rankN. */
ew_status open_folder(output_folder *folder, const char *input, ew_error *error);
void close_folder(output_folder *folder);

/* What a search says under --resume, and after Ctrl-C. */
void announce_resuming(const output_folder *folder);
ew_status fail_as_interrupted(const output_folder *folder, ew_error *error);

/* Where to write an output until publish_folder. Returns `path`. */
const char *staged_path(const output_folder *folder, const char *name, char path[PATH_MAX]);
/* Stages the result and its report. Other outputs may then be written to `staging`. */
ew_status stage_result(const output_folder *folder, const ew_report *report, ew_error *error);
/* `staged` tells how the writing went. After a failure, the staged outputs are dropped and that
 * status is returned; else they replace the earlier run. */
ew_status publish_folder(const output_folder *folder, ew_status staged, ew_error *error);
/* Both steps, for a run without other outputs. */
ew_status save_result(const output_folder *folder, const ew_report *report, ew_error *error);
/* Returns `path`. */
const char *path_in_folder(const output_folder *folder, const char *name, char path[PATH_MAX]);

#endif
