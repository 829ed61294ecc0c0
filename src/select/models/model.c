#include "select/models/model.h"

#include <stdio.h>
#include <strings.h>

#include "base/error.h"

static const struct {
    const char *name;
    const ew_model_type *for_classes, *for_a_number;
} MODELS[EW_MODEL_KINDS] = {
    [EW_MODEL_AUTO] = {"auto", NULL, NULL},
    [EW_MODEL_KNN] = {"knn", &ew_knn_model, &ew_knn_model},
    [EW_MODEL_LINEAR] = {"linear", &ew_linear_model_type, &ew_linear_model_type},
    [EW_MODEL_BLEND] = {"blend", &ew_discriminant_model, &ew_gaussian_process_model}};

const ew_model_type *ew_model_type_of(ew_model_kind kind, uint32_t classes) {
    if ((size_t)kind >= EW_MODEL_KINDS)
        return NULL;
    const ew_model_type *type = classes ? MODELS[kind].for_classes : MODELS[kind].for_a_number;
    return type && type->few_classes && classes > EW_MAX_REPORTED_CLASSES ? NULL : type;
}

const char *ew_model_kind_name(ew_model_kind kind) {
    return (size_t)kind < EW_MODEL_KINDS ? MODELS[kind].name : "unknown";
}

ew_status ew_model_kind_from_name(const char *name, ew_model_kind *kind, ew_error *error) {
    char known[128] = "";
    for (*kind = EW_MODEL_AUTO; (size_t)*kind < EW_MODEL_KINDS; ++*kind) {
        if (strcasecmp(name, MODELS[*kind].name) == 0)
            return EW_OK;
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", MODELS[*kind].name);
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
