#include "select/models/model.h"

#include <stdio.h>
#include <strings.h>

#include "base/error.h"

static const char *const NAMES[EW_MODEL_KINDS] = {"auto", "knn", "linear", "blend"};

const char *ew_model_kind_name(ew_model_kind kind) {
    return (size_t)kind < EW_MODEL_KINDS ? NAMES[kind] : "unknown";
}

ew_status ew_model_kind_from_name(const char *name, ew_model_kind *kind, ew_error *error) {
    char known[128] = "";
    for (*kind = EW_MODEL_AUTO; (size_t)*kind < EW_MODEL_KINDS; ++*kind) {
        if (strcasecmp(name, NAMES[*kind]) == 0)
            return EW_OK;
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", NAMES[*kind]);
    }
    *kind = EW_MODEL_AUTO;
    return EW_FAIL(error, EW_BAD_INPUT, "--model needs one of %s, not '%s'", known, name);
}

bool ew_fit_and_predict(const ew_model_type *type, const ew_fit *fit, uint32_t rows,
                        ew_row_predictions predicted) {
    ew_arena memory = {0};
    void *model = ew_arena_allocate(&memory, 1, type->size);
    bool done = model && type->fit(model, fit, &memory) &&
                type->predict(model, fit->kernels, fit->designs.tests, rows, predicted);
    ew_arena_free(&memory);
    return done;
}

void *ew_transfer_array(ew_record *record, ew_arena *arena, const void *array, size_t count,
                        size_t size) {
    void *own = (void *)array;
    if (record->reading) {
        record->failed |= count > (record->size - record->position) / size;
        own = record->failed ? NULL : ew_arena_allocate(arena, count, size);
        record->failed |= !own;
    }
    ew_record_bytes(record, own, count * size);
    return own;
}

void ew_transfer_columns(ew_record *record, ew_arena *arena, ew_columns *columns, size_t count,
                         size_t rows) {
    uint32_t width = (uint32_t)ew_round_up(rows, EW_TILE);
    float *values = ew_transfer_array(record, arena, columns->values, count * width, sizeof(float));
    *columns = (ew_columns){values, (uint32_t)count, width, width};
}
