/* The folder of --out. */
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
    int lock;
    bool created;
    char *checkpoint;
    bool has_checkpoint;
    char *rank_path;
} output_folder;

extern const char RESULT_FILE[], REPORT_FILE[];

/* Takes an output_folder. */
extern const option_spec search_folder_options[];

/* Makes and locks the folder, and refuses to lose an earlier run or `input`, which may be NULL.
 * A launcher's ranks all get the same arguments, so rank N above 0 takes the subfolder rankN. */
ew_status open_folder(output_folder *folder, const char *input, ew_error *error);
void close_folder(output_folder *folder);

/* Removes the results of the run that is being replaced. */
void clear_folder(const output_folder *folder);
/* Writes the result and its report, and removes the outputs that belong to an earlier one. */
ew_status save_result(const output_folder *folder, const json_t *document, ew_error *error);
/* Returns `path`. */
const char *path_in_folder(const output_folder *folder, const char *name, char path[PATH_MAX]);

#endif
