#include <math.h>

#include "report/tables/predictions.h"

typedef struct predicted_table {
    const ew_dataset *dataset;
    const ew_predictions *predictions;
} predicted_table;

static void write_predictions(const void *subject, FILE *stream) {
    const predicted_table *table = subject;
    const ew_dataset *dataset = table->dataset;
    const ew_predictions *prediction = table->predictions;
    const ew_table *rows = ew_dataset_table(dataset);
    uint32_t shares = prediction->probabilities ? prediction->classes : 0;
    fputs(rows->target ? "row,prediction,observed" : "row,prediction", stream);
    fputs(rows->target && rows->events ? ",event" : "", stream);
    ew_csv_title_probabilities(dataset, shares, stream);
    for (size_t row = 0; row < prediction->rows; row++) {
        ew_csv_start_row(dataset, row, stream);
        ew_csv_add_target(dataset, prediction->classes, prediction->values[row], stream);
        if (rows->target)
            ew_csv_add_target(dataset, prediction->classes, rows->target[row], stream);
        if (rows->target && rows->events)
            fputs(isnan(rows->target[row]) ? "," : rows->events[row] ? ",1" : ",0", stream);
        if (shares)
            ew_csv_add_probabilities(prediction->probabilities + row * shares, shares, stream);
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
