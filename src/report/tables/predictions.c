#include "report/tables/predictions.h"

#include <math.h>

#include "base/strings/number.h"

void ew_csv_start_row(const ew_dataset *dataset, size_t row, FILE *stream) {
    fputc('\n', stream);
    if (ew_dataset_row_name(dataset, row))
        ew_csv_write_text(stream, ew_dataset_row_name(dataset, row));
    else
        fprintf(stream, "%zu", ew_dataset_row_number(dataset, row));
}

void ew_csv_add_target(const ew_dataset *dataset, uint32_t classes, double value, FILE *stream) {
    fputc(',', stream);
    if (!isnan(value))
        ew_csv_write_text(stream, classes ? ew_dataset_class_name(dataset, (uint32_t)value)
                                          : ew_format_double(value).text);
}

void ew_csv_title_probabilities(const ew_dataset *dataset, uint32_t classes, FILE *stream) {
    for (uint32_t class = 0; class < classes; class ++) {
        fputc(',', stream);
        ew_csv_write_title(stream, "p_", ew_dataset_class_name(dataset, class));
    }
}

void ew_csv_add_probabilities(const float *probabilities, uint32_t classes, FILE *stream) {
    for (const float *own = probabilities; own < probabilities + classes; own++)
        fprintf(stream, ",%s", isnan(*own) ? "" : ew_format_float(*own).text);
}
