/* The forms in which a selection reaches the user. */
#ifndef EW_CLI_SELECT_REPORT_H
#define EW_CLI_SELECT_REPORT_H

#include "cli/common.h"

/* json.c: the object under "result"; NULL without memory. */
json_t *selection_json(const ew_dataset *dataset, const ew_selection *selection);

/* summary.c */
void print_summary(const table_job *job, const ew_selection *selection, double seconds);
/* Sentences that say what the held-out scores do and do not show; NULL past the last. */
const char *held_out_verdict(const ew_held_out *held_out, size_t index);

/* progress.c: a bar on a terminal, an occasional line elsewhere. It also catches Ctrl-C. */
typedef struct progress_display {
    table_job *job;
    bool terminal, drawn, warned;
    double drawn_at;
    double first_time, first_done; /* the first report of the search, for the time left */
} progress_display;

void start_progress(progress_display *display, table_job *job);
bool show_progress(progress_display *display, const ew_progress *progress);
void end_progress(progress_display *display);

/* folder.c: the folder of --out. */
typedef struct output_folder {
    const char *path; /* NULL for none */
    bool resume, overwrite;
    int lock;
    bool created;
    char *checkpoint;
    bool has_checkpoint;
} output_folder;

/* Makes and locks the folder, and refuses to lose an earlier run. */
ew_status open_folder(output_folder *folder, const char *input, ew_error *error);
/* Removes the results of the run that is being replaced. */
void clear_folder(const output_folder *folder);
ew_status write_folder(const output_folder *folder, const ew_dataset *dataset,
                       const ew_selection *selection, const json_t *document, ew_error *error);
void close_folder(output_folder *folder);

#endif
