/* What is worked out from the held-out predictions, row by row. */
#include "base/memory.h"
#include "report/json/panel.h"
#include "report/json/scores.h"

enum { MOST_SAMPLED = 1000 };

static json_t *diagnosis_json(const ew_diagnosis *found) {
    if (!found)
        return json_null();
    json_t *bins = json_array();
    for (const ew_calibration_bin *bin = found->bins; bin < found->bins + found->bin_count; bin++)
        ew_json_push(&bins, json_pack("{so so so}", "rows", ew_json_count(bin->rows), "predicted",
                                      ew_json_figure(bin->predicted), "observed",
                                      ew_json_figure(bin->observed)));
    json_t *all = ew_json_merge(ew_json_interval("sensitivity", found->sensitivity),
                                ew_json_interval("specificity", found->specificity));
    all = ew_json_merge(all, ew_json_merge(ew_json_interval("ppv", found->ppv),
                                           ew_json_interval("npv", found->npv)));
    return ew_json_merge(all,
                         json_pack("{so so so}", "prevalence", ew_json_figure(found->prevalence),
                                   "brier", ew_json_figure(found->brier), "calibration", bins));
}

static json_t *subjects_json(const ew_dataset *dataset, const ew_held_out *held_out) {
    json_t *list = held_out->subject_count ? json_array() : json_null();
    for (size_t i = 0; i < held_out->subject_count; i++) {
        const ew_subject_score *own = &held_out->subjects[i];
        ew_digits number;
        ew_json_push(&list,
                     json_pack("{ss so so}", "name",
                               ew_subject_name(dataset, own->first_row, &number), "rows",
                               ew_json_count(own->rows), "score", ew_json_figure(own->score)));
    }
    return list;
}

/* For the figure of a number, evenly through the first repeat. */
static json_t *sample_json(const ew_table *table, const ew_held_out *held_out) {
    if (ew_task_of(table) != EW_TASK_REGRESSION)
        return json_null();
    json_t *pairs = json_array();
    size_t rows = ew_min(held_out->rows, held_out->prediction_count),
           count = ew_min(rows, MOST_SAMPLED);
    for (size_t i = 0; i < count; i++) {
        const ew_held_out_row *own = &held_out->predictions[i * rows / count];
        ew_json_push(&pairs, json_pack("[oo]", ew_json_figure(table->target[own->row]),
                                       ew_json_figure(own->value)));
    }
    return pairs;
}

json_t *ew_json_held_out_rows(const ew_named_selection *result) {
    const ew_held_out *held_out = result->selection->held_out;
    const ew_table *table = ew_dataset_table(result->dataset);
    return json_pack("{so so so so so}", "diagnosis", diagnosis_json(held_out->diagnosis),
                     "risk_groups", ew_json_risk_groups(held_out->risk_groups), "by_subject",
                     held_out->by_subject
                         ? ew_json_scores(held_out->by_subject, ew_task_of(table), true)
                         : json_null(),
                     "subjects", subjects_json(result->dataset, held_out), "sample",
                     sample_json(table, held_out));
}
