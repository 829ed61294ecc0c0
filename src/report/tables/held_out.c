#include <math.h>

#include "report/tables/predictions.h"
#include "report/tables/select.h"

void ew_write_held_out_csv(const void *subject, FILE *stream) {
    const ew_named_selection *result = subject;
    const ew_dataset *dataset = result->dataset;
    const ew_table *table = ew_dataset_table(dataset);
    const ew_held_out *held_out = result->selection->held_out;
    const ew_held_out_row *own = held_out->predictions, *end = own + held_out->prediction_count;
    uint32_t shares = own < end && own->probabilities ? table->classes : 0;
    bool calls = !isnan(result->selection->threshold);
    fputs("row,repeat,fold,observed,prediction", stream);
    ew_csv_title_probabilities(dataset, shares, stream);
    fprintf(stream, "%s%s%s", table->events ? ",event" : "", calls ? ",called" : "",
            table->groups ? ",group" : "");
    for (; own < end; own++) {
        ew_csv_start_row(dataset, own->row, stream);
        fprintf(stream, ",%u,%u", own->repeat + 1, own->fold + 1);
        ew_csv_add_target(dataset, table->classes, table->target[own->row], stream);
        ew_csv_add_target(dataset, table->classes, own->value, stream);
        if (shares)
            ew_csv_add_probabilities(own->probabilities, shares, stream);
        if (table->events)
            fprintf(stream, ",%d", table->events[own->row]);
        if (calls)
            fprintf(stream, ",%d", own->called);
        if (table->groups) {
            ew_digits number;
            fputc(',', stream);
            ew_csv_write_text(stream, ew_subject_name(dataset, own->row, &number));
        }
    }
    fputc('\n', stream);
}
