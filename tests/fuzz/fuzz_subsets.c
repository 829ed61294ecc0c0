/* Reads the input as subsets of a small table. */
#include <stdlib.h>
#include <unistd.h>

#include "evowatt/io.h"
#include "support.h"

static ew_dataset *make_dataset(void) {
    static const char text[] = "a,b,B,\"c,d\",e,e,y\n1,2,3,4,5,6,p\n7,8,9,0,1,2,q\n";
    memory_file file = memory_file_make(text, sizeof text - 1);
    ew_dataset *dataset;
    if (ew_dataset_read(file.path, &(ew_read_options){.target = "y"}, &dataset, NULL) != EW_OK)
        abort();
    close(file.descriptor);
    return dataset;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static ew_dataset *dataset;
    if (!dataset)
        dataset = make_dataset();
    memory_file file = memory_file_make(bytes, size);
    ew_subset_list subsets;
    ew_error error;
    if (ew_subset_list_read(file.path, dataset, &subsets, &error) != EW_OK)
        require_showable(error.message);
    for (size_t subset = 0; subset < subsets.count; subset++)
        for (size_t i = subsets.starts[subset]; i < subsets.starts[subset + 1]; i++)
            if (subsets.features[i] >= ew_dataset_table(dataset)->features ||
                (i > subsets.starts[subset] && subsets.features[i] <= subsets.features[i - 1]))
                abort();
    ew_subset_list_free(&subsets);
    close(file.descriptor);
    return 0;
}
