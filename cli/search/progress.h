/* A bar on a terminal, an occasional line elsewhere. It also catches SIGINT and SIGTERM. */
#ifndef EW_CLI_SEARCH_PROGRESS_H
#define EW_CLI_SEARCH_PROGRESS_H

#include "cli/search/search_run.h"
#include "evowatt/search.h"

typedef struct progress_display {
    search_run *run;
    bool terminal, drawn;
    uint64_t warning; /* a hash of the last one, which is not repeated */
    char note[48];    /* shown after the bar */
    double drawn_at;
    double first_time, first_done; /* the first report of the search, for the time left */
} progress_display;

void start_progress(progress_display *display, search_run *run);
/* Returns false once a signal has asked the search to stop. */
bool show_progress(progress_display *display, const ew_progress *progress);
void end_progress(progress_display *display);

#endif
