/* Which of a frozen model's inputs are its panel. */
#include "evowatt/model_file.h"

#include <string.h>

#include "base/error.h"
#include "select/apply/saved.h"

ew_status ew_frozen_panel(ew_frozen frozen, size_t inputs, uint32_t *places, size_t *count,
                          ew_error *error) {
    ew_saved_model saved;
    ew_status status = ew_open_model(frozen, &saved, error);
    if (status == EW_OK && saved.input_count != inputs)
        status = EW_FAIL(error, EW_BAD_INPUT, "the model reads %u features, and not %zu",
                         saved.input_count, inputs);
    *count = status == EW_OK ? saved.table.features : 0;
    if (*count)
        memcpy(places, saved.places, *count * sizeof *places);
    ew_saved_model_free(&saved);
    return status;
}
