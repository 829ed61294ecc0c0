/* Reads the input as feature groups, as gene sets and as costs of a small table. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../fuzz/support.h"
#include "evowatt/io.h"

static ew_dataset *dataset;
static char folder[] = "/tmp/evowatt-fuzz-XXXXXX", sets[64];

static void clean_up(void) {
    unlink(sets);
    rmdir(folder);
}

static void start(void) {
    static const char text[] = "a_1,a_2,B,b,\"c,d\",y\n1,2,3,4,5,p\n7,8,9,0,1,q\n";
    memory_file file = memory_file_make(text, sizeof text - 1);
    if (ew_dataset_read(file.path, &(ew_read_options){.target = "y"}, &dataset, NULL) != EW_OK ||
        !mkdtemp(folder) || atexit(clean_up) != 0)
        abort();
    snprintf(sets, sizeof sets, "%s/sets.gmt", folder);
    close(file.descriptor);
}

static void try_options(ew_grouping_options options) {
    ew_grouping *grouping;
    ew_error error;
    if (ew_grouping_read(dataset, &options, &grouping, &error) != EW_OK) {
        require_showable(error.message);
        return;
    }
    ew_feature_groups groups = grouping->groups;
    for (size_t group = 0; group < groups.count; group++) {
        require_showable(grouping->names[group]);
        if (groups.starts[group] >= groups.starts[group + 1] ||
            groups.features[groups.starts[group + 1] - 1] >= ew_dataset_table(dataset)->features ||
            (grouping->costs && !(grouping->costs[group] >= 0)))
            abort();
    }
    ew_grouping_free(grouping);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (!dataset)
        start();
    memory_file file = memory_file_make(bytes, size);
    unlink(sets);
    if (symlink(file.path, sets) != 0)
        abort();
    try_options((ew_grouping_options){.groups = file.path});
    try_options((ew_grouping_options){.groups = sets});
    try_options((ew_grouping_options){.pattern = "^[^_]+", .costs = file.path});
    close(file.descriptor);
    return 0;
}
