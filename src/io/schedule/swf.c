/* The Standard Workload Format: comments after ;, then a job a line, with -1 for what is unknown.
 */
#include <math.h>

#include "io/number.h"
#include "io/schedule/task_list.h"

enum {
    JOB,
    SUBMIT,
    WAIT,
    RUN,
    ALLOCATED,
    REQUESTED = 7,
    STATUS = 10,
    FIELDS = 18,
    LEAST_FIELDS = 5
};

/* Leaves no fields past the last job. */
static ew_status next_job(ew_input *input, ew_fields *fields, ew_error *error) {
    for (;;) {
        ew_text line;
        fields->count = 0;
        EW_TRY(ew_input_line(input, &line, error));
        if (!line.start)
            return EW_OK;
        line = ew_text_trim(line);
        if (line.length > 0 && line.start[0] != ';')
            return ew_fields_split(fields, line, EW_WHITESPACE, NULL, error);
    }
}

ew_status ew_swf_recognise(ew_input *input, bool *recognised, ew_error *error) {
    ew_fields fields = {0};
    ew_input_mark top = ew_input_hold(input);
    ew_status status = next_job(input, &fields, error);
    ew_input_rewind(input, top);
    *recognised = fields.count >= LEAST_FIELDS;
    for (size_t i = 0; i < LEAST_FIELDS && *recognised; i++)
        *recognised = isfinite(ew_number_parse(ew_fields_text(&fields, i), '.'));
    ew_fields_free(&fields);
    return status;
}

static ew_status read_job(ew_task_list *list, const ew_input *input, const ew_fields *fields,
                          ew_error *error) {
    if (fields->count < FIELDS)
        return EW_FAIL_LINE(input, error, "%zu fields, where SWF has %d; is the file cut short?",
                            fields->count, FIELDS);
    double values[STATUS + 1];
    for (size_t i = 0; i <= STATUS; i++) {
        values[i] = ew_number_parse(ew_fields_text(fields, i), '.');
        if (!isfinite(values[i]) || (values[i] < 0 && values[i] != -1 && (i == SUBMIT || i == RUN)))
            return EW_FAIL_LINE(input, error,
                                "field %zu is '%s'; SWF has a number from 0 there, or -1", i + 1,
                                ew_show(ew_fields_at(fields, i)).text);
    }
    /* These list the parts of a job that was swapped out, and another line sums them up. */
    if (values[STATUS] >= 2 && values[STATUS] <= 4)
        return EW_OK;
    double pairs = values[ALLOCATED] > 0 ? values[ALLOCATED] : values[REQUESTED];
    bool cancelled_waiting = values[STATUS] == 5 && values[RUN] == 0;
    if (values[SUBMIT] < 0 || values[RUN] < 0 || pairs <= 0 || cancelled_waiting) {
        ew_tally_add(&list->left_out, ew_fields_at(fields, JOB));
        return EW_OK;
    }
    const ew_trace_job job = {ew_fields_at(fields, JOB),
                              input->line,
                              values[SUBMIT],
                              values[WAIT] < 0 ? NAN : values[SUBMIT] + values[WAIT],
                              values[RUN],
                              .pairs = pairs};
    return ew_task_list_add_job(list, &job, error);
}

ew_status ew_swf_read(ew_task_list *list, ew_input *input, ew_error *error) {
    ew_fields fields = {0};
    ew_status status;
    list->format = EW_TASKS_SWF;
    do {
        status = next_job(input, &fields, error);
        if (status == EW_OK && fields.count > 0)
            status = read_job(list, input, &fields, error);
    } while (status == EW_OK && fields.count > 0);
    ew_fields_free(&fields);
    return status;
}
