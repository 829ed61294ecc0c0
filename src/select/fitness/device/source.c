#include "select/fitness/device/source.h"

#include <stdio.h>

#include "kernels/fitness.h"

/* The build makes these from the files in kernels/. */
extern const char ew_neighbours_text[], ew_kmeans_text[];

char *ew_select_device_source(const ew_fitness_options *fitness) {
    ew_fitness kind = fitness->kind;
    char *source;
    int length =
        kind == EW_FITNESS_KMEANS
            ? asprintf(&source, "#define CLUSTERS %u\n%s", fitness->clusters, ew_kmeans_text)
            : asprintf(&source,
                       "#define MARGIN %d\n#define ERROR %d\n#define REGRESSION %d\n"
                       "#define NEIGHBOURS %u\n%s",
                       kind == EW_FITNESS_MARGIN, kind == EW_FITNESS_ERROR,
                       kind == EW_FITNESS_REGRESSION,
                       kind == EW_FITNESS_MARGIN ? EW_MARGIN_NEIGHBOURS : fitness->neighbours,
                       ew_neighbours_text);
    return length < 0 ? NULL : source;
}
