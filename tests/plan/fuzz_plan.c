/* Reads the input as samples, or as the body of a stored model, and predicts from it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../fuzz/support.h"
#include "base/hash.h"
#include "base/record.h"
#include "evowatt/experiments.h"

static void exercise(ew_model *model) {
    static ew_setting grid[EW_MOST_SETTINGS];
    size_t count = ew_model_grid(model, 0, 0, grid);
    for (size_t i = 0; i < count; i += 1 + count / 16) {
        ew_prediction made = ew_model_predict(model, 0, grid[i]);
        if (!(made.seconds > 0 && made.watts > 0 && isfinite(made.seconds * made.watts)))
            abort();
    }
    ew_model_report(model, 0);
    ew_model_free(model);
}

static void read_as_samples(const uint8_t *bytes, size_t size) {
    memory_file file = memory_file_make(bytes, size);
    ew_sample_file *read;
    ew_model *model;
    ew_error error;
    if (ew_samples_read(file.path, &read, &error) != EW_OK)
        require_showable(error.message);
    else if (ew_model_fit(ew_sample_file_samples(read), size % EW_FORMS, &model, NULL) == EW_OK)
        exercise(model);
    ew_sample_file_free(read);
    close(file.descriptor);
}

/* The hash is made right, or no change would get past it. */
static void read_as_model(const uint8_t *bytes, size_t size) {
    ew_record record = {0};
    uint64_t hash = ew_hash(0, bytes, size);
    ew_record_bytes(&record, (void *)bytes, size);
    EW_RECORD_VALUE(&record, hash);
    memory_file file = memory_file_make(record.bytes, record.size);
    ew_model *model;
    if (ew_model_load(file.path, &model, NULL) == EW_OK)
        exercise(model);
    ew_record_free(&record);
    close(file.descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size > sizeof "evowatt" && memcmp(bytes, "evowatt", sizeof "evowatt") == 0)
        read_as_model(bytes, size);
    else
        read_as_samples(bytes, size);
    return 0;
}
