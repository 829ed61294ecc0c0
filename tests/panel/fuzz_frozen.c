/* Reads the input as a run's model file, and applies it to a small table. Both checksums are made
 * right first, or hardly any change would get past them. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../fuzz/support.h"
#include "base/hash.h"
#include "evowatt/io.h"

enum { HASH = sizeof(uint64_t) };

static unsigned char *sealed_copy(const void *bytes, size_t size) {
    unsigned char *copy = malloc(size + 1);
    if (!copy)
        abort();
    memcpy(copy, bytes, size);
    if (size >= HASH)
        memcpy(copy + size - HASH, &(uint64_t){ew_hash(0, copy, size - HASH)}, HASH);
    return copy;
}

static void apply(const ew_panel_file *model) {
    static const char text[] = "dose,colour,site,y\n1,red,a,p\n,blue,b,q\n3,pink,c,r\n";
    static ew_runtime *runtime;
    if (!runtime && ew_runtime_new(&(ew_runtime_options){.threads = 1, .devices = "cpu"}, &runtime,
                                   NULL) != EW_OK)
        abort();
    memory_file table = memory_file_make(text, sizeof text - 1);
    ew_frozen frozen = ew_panel_file_frozen(model);
    unsigned char *sealed = sealed_copy(frozen.bytes, frozen.size);
    ew_dataset *dataset;
    ew_error error;
    if (ew_dataset_read_for_panel(table.path, NULL, model, &dataset, &error) != EW_OK)
        require_showable(error.message);
    for (ew_model_kind kind = EW_MODEL_KNN; dataset && kind <= EW_MODEL_BLEND; kind++) {
        ew_predictions *predictions;
        ew_apply(runtime, (ew_frozen){sealed, frozen.size}, kind, ew_dataset_table(dataset),
                 &predictions, NULL);
        ew_predictions_free(predictions);
    }
    ew_dataset_free(dataset);
    free(sealed);
    close(table.descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    unsigned char *sealed = sealed_copy(bytes, size);
    memory_file file = memory_file_make(sealed, size);
    ew_panel_file *model;
    if (ew_panel_file_read(file.path, &model, NULL) == EW_OK)
        apply(model);
    ew_panel_file_free(model);
    close(file.descriptor);
    free(sealed);
    return 0;
}
