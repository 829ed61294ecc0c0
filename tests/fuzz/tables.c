#include "tables.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "evowatt/io.h"
#include "support.h"

static void require(bool condition) {
    if (!condition)
        abort();
}

static void check(const ew_dataset *dataset) {
    const ew_table *table = ew_dataset_table(dataset);
    require(table->rows > 0 && table->features > 0);
    for (size_t feature = 0; feature < table->features; feature++) {
        require_showable(ew_dataset_feature_name(dataset, feature));
        float levels = table->levels ? (float)table->levels[feature] : 0;
        size_t first = table->starts ? table->starts[feature] : feature * table->rows;
        size_t end = table->starts ? table->starts[feature + 1] : first + table->rows;
        for (size_t i = first; i < end; i++) {
            float value = table->values[i];
            require(!table->starts ||
                    (table->value_rows[i] < table->rows &&
                     (i == first || table->value_rows[i] > table->value_rows[i - 1])));
            require(!isinf(value) && (levels == 0 || !(value < 0 || value >= levels)));
        }
    }
    for (size_t row = 0; row < table->rows; row++) {
        require(!table->groups || table->groups[row] < table->rows);
        require(!table->target || (isfinite(table->target[row]) &&
                                   (!table->classes || table->target[row] < table->classes)));
    }
    for (uint32_t code = 0; code < table->classes; code++)
        require_showable(ew_dataset_class_name(dataset, code));
    for (size_t i = 0; ew_dataset_note(dataset, i); i++)
        require_showable(ew_dataset_note(dataset, i));
}

static void try_reading(const char *path, const ew_read_options *options) {
    ew_dataset *dataset;
    ew_error error;
    if (ew_dataset_read(path, options, &dataset, &error) == EW_OK)
        check(dataset);
    else
        require_showable(error.message);
    ew_dataset_free(dataset);
}

void read_as_table(const void *bytes, size_t size) {
    static const char study[] = "gene,dir/s1.bam,s.2,X3,s4\ng,1,2,3,4\nh,5,6,7,9\n";
    memory_file file = memory_file_make(bytes, size),
                table = memory_file_make(study, sizeof study - 1);
    const ew_read_options choices[] = {
        {.without_target = true},
        {.format = FUZZ_FORMAT, .target = "last", .missing = "-200,none"},
        {.format = FUZZ_FORMAT, .target = "last", .group = "1", .categorical = "2"},
        {.format = FUZZ_FORMAT,
         .target = "y",
         .labels = file.path,
         .decimal = ",",
         .header = "yes"},
        {.format = FUZZ_FORMAT, .target = "1", .transpose = true},
        {.format = FUZZ_FORMAT, .without_target = true, .transpose = true, .ignore = "a*"},
        {.format = FUZZ_FORMAT, .labels = file.path, .samples = "s*", .names_line = 2},
        {.format = FUZZ_FORMAT, .target = "y", .widen = "1,2,3", .encoding = "Windows-1252"},
        {.format = FUZZ_FORMAT, .without_target = true, .feature_names = file.path},
    };
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        try_reading(file.path, &choices[i]);
    try_reading(table.path, &(ew_read_options){.labels = file.path});
    close(file.descriptor);
    close(table.descriptor);
}
