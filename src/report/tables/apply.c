#include <math.h>

#include "base/strings/number.h"
#include "report/tables/csv.h"

typedef struct predicted_table {
    const ew_dataset *dataset;
    const ew_predictions *predictions;
} predicted_table;

static void write_predictions(const void *subject, FILE *stream) {
    const predicted_table *table = subject;
    const ew_dataset *dataset = table->dataset;
    const ew_predictions *prediction = table->predictions;
    const double *target = ew_dataset_table(dataset)->target;
    uint32_t shares = prediction->probabilities ? prediction->classes : 0;
    fputs(target ? "row,prediction,observed" : "row,prediction", stream);
    for (uint32_t class = 0; class < shares; class ++) {
        fputc(',', stream);
        ew_csv_write_title(stream, "p_", ew_dataset_class_name(dataset, class));
    }
    for (size_t row = 0; row < prediction->rows; row++) {
        fputc('\n', stream);
        if (ew_dataset_row_name(dataset, row))
            ew_csv_write_text(stream, ew_dataset_row_name(dataset, row));
        else
            fprintf(stream, "%zu", row + 1);
        for (int observed = 0; observed <= (target != NULL); observed++) {
            double value = observed ? target[row] : prediction->values[row];
            fputc(',', stream);
            if (!isnan(value))
                ew_csv_write_text(stream, prediction->classes
                                              ? ew_dataset_class_name(dataset, (uint32_t)value)
                                              : ew_format_double(value).text);
        }
        for (size_t class = 0; class < shares; class ++)
            fprintf(stream, ",%s",
                    isnan(prediction->values[row])
                        ? ""
                        : ew_format_float(prediction->probabilities[row * shares + class]).text);
    }
    fputc('\n', stream);
}

void ew_predictions_write_csv(const ew_dataset *dataset, const ew_predictions *predictions,
                              FILE *stream) {
    ew_csv_write(write_predictions, &(predicted_table){dataset, predictions}, stream);
}

ew_status ew_predictions_save(const ew_dataset *dataset, const ew_predictions *predictions,
                              const char *folder, ew_error *error) {
    return ew_csv_save(write_predictions, &(predicted_table){dataset, predictions}, folder,
                       "predictions.csv", error);
}
