#include "base/record.h"
#include "evowatt/io.h"
#include "io/records/records.h"

static ew_status take_point(ew_records *records, size_t *variables, ew_record *values,
                            ew_error *error) {
    size_t filled = ew_fields_filled(&records->row);
    for (uint32_t i = 0; i < filled; i++) {
        double value;
        EW_TRY(ew_records_number(records, i, &value, error));
        EW_RECORD_VALUE(values, value);
    }
    *variables = *variables ? *variables : filled;
    if (filled != *variables)
        return EW_FAIL_RECORD(records, error,
                              "the point has %zu number%s, not %zu; give one for each variable",
                              filled, ew_plural(filled), *variables);
    return values->failed ? EW_FAIL_MEMORY(error) : EW_OK;
}

static ew_status read_points(ew_records *records, const char *encoding, size_t *variables,
                             ew_record *values, ew_error *error) {
    EW_TRY(ew_input_decode(&records->input, encoding, error));
    EW_TRY(ew_input_start_text(&records->input, error));
    EW_TRY(ew_records_start_numbers(records, *variables, error));
    for (bool found;;) {
        EW_TRY(ew_records_next(records, &found, error));
        if (!found)
            return EW_OK;
        EW_TRY(take_point(records, variables, values, error));
    }
}

ew_status ew_points_read_encoded(const char *path, const char *encoding, size_t variables,
                                 ew_point_list *points, ew_error *error) {
    ew_records records = {0};
    ew_record values = {0};
    ew_status status = ew_input_open(&records.input, path, error);
    if (status == EW_OK)
        status = read_points(&records, encoding, &variables, &values, error);
    ew_records_close(&records);
    size_t count = status == EW_OK && variables ? values.size / sizeof(double) / variables : 0;
    *points =
        (ew_point_list){.count = count, .variables = variables, .values = (double *)values.bytes};
    return status;
}

ew_status ew_points_read(const char *path, size_t variables, ew_point_list *points,
                         ew_error *error) {
    return ew_points_read_encoded(path, NULL, variables, points, error);
}
