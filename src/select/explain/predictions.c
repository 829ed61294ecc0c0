/* The held-out predictions row by row, and subject by subject. */
#include "select/explain/explain.h"

bool ew_list_predictions(const ew_pooled_folds *pooled, ew_held_out *report) {
    const ew_validation *validation = pooled->validation;
    const ew_problem *problem = validation->scope->problem;
    const ew_select_options *options = validation->scope->options;
    const float *by_stratum = pooled->predicted.probabilities;
    size_t count = pooled->metrics->rows.count, strata = pooled->metrics->rows.classes;
    size_t classes = by_stratum ? problem->table->classes : 0, at = 0;
    ew_held_out_row *rows = ew_arena_allocate(validation->results, count, sizeof *rows);
    float *by_code = ew_floats(validation->results, count * classes);
    if (!rows || !by_code)
        return false;
    for (uint32_t i = 0; i < report->folds * report->repeats; i++) {
        const ew_fold_outcome *outcome = &validation->outcomes[i];
        for (uint32_t k = 0; k < outcome->tests.count; k++, at++) {
            double value = pooled->predicted.values[at];
            for (size_t stratum = 0; by_stratum && stratum < strata; stratum++)
                by_code[at * classes + pooled->class_codes[stratum]] =
                    by_stratum[at * strata + stratum];
            rows[at] =
                (ew_held_out_row){.row = outcome->tests.rows[k],
                                  .repeat = i / report->folds,
                                  .fold = i % report->folds,
                                  .value = strata ? pooled->class_codes[(size_t)value] : value,
                                  .probabilities = by_stratum ? by_code + at * classes : NULL};
            if (options->positive && by_stratum)
                rows[at].called =
                    ew_wants_threshold(options)
                        ? by_stratum[at * strata + problem->positive] >= outcome->threshold
                        : value == problem->positive;
        }
    }
    report->predictions = rows;
    report->prediction_count = count;
    return true;
}

/* One cell for each subject in each repeat. */
typedef struct subject_means {
    uint32_t *subject_of; /* by group, from 1 */
    uint32_t *cell_of;    /* by subject, from 1, in the present repeat */
    uint32_t *sizes, *clusters, *starts;
    double *truth;
    ew_row_predictions predicted;
    ew_arena memory;
} subject_means;

/* Returns whether each subject has one target. */
static bool list_subjects(const ew_pooled_folds *pooled, const subject_means *work,
                          ew_subject_score *subjects, ew_held_out *report) {
    const ew_table *table = pooled->validation->scope->problem->table;
    bool pure = true;
    for (size_t i = 0; i < report->prediction_count; i++) {
        const ew_held_out_row *own = &report->predictions[i];
        uint32_t *number = &work->subject_of[table->groups[own->row]];
        if (!*number)
            subjects[(*number = (uint32_t)++report->subject_count) - 1].first_row = own->row;
        ew_subject_score *subject = &subjects[*number - 1];
        double miss = own->value - table->target[own->row];
        pure &= table->target[own->row] == table->target[subject->first_row];
        subject->score += table->classes ? miss == 0 : miss * miss;
        subject->rows++;
    }
    for (ew_subject_score *own = subjects; own < subjects + report->subject_count; own++) {
        double mean = own->score / own->rows;
        own->score = table->classes ? mean : table->events ? NAN : sqrt(mean);
        own->rows = (uint32_t)ew_divide_up(own->rows, report->repeats);
    }
    report->subjects = subjects;
    return pure;
}

static uint32_t add_up(const ew_pooled_folds *pooled, const subject_means *work,
                       const ew_held_out *report) {
    const uint32_t *groups = pooled->validation->scope->problem->table->groups;
    ew_scored_rows rows = pooled->metrics->rows;
    uint32_t cells = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const ew_held_out_row *own = &report->predictions[i];
        uint32_t *last = &work->cell_of[work->subject_of[groups[own->row]] - 1];
        if (*last <= work->starts[own->repeat])
            *last = ++cells;
        size_t cell = *last - 1;
        work->starts[own->repeat + 1] = cells;
        work->sizes[cell]++;
        work->truth[cell] = rows.truth[i];
        work->clusters[cell] = rows.clusters[i];
        work->predicted.values[cell] += pooled->predicted.values[i];
        for (size_t k = 0; k < rows.classes; k++)
            work->predicted.probabilities[cell * rows.classes + k] +=
                pooled->predicted.probabilities[i * rows.classes + k];
    }
    return cells;
}

static bool score_means(const ew_pooled_folds *pooled, subject_means *work, ew_held_out *report) {
    ew_scored_rows rows = pooled->metrics->rows;
    size_t most = report->subject_count * rows.repeats, classes = rows.classes;
    ew_arena *memory = &work->memory;
    work->cell_of = ew_arena_allocate(memory, report->subject_count, sizeof(uint32_t));
    work->sizes = ew_arena_allocate(memory, most, sizeof(uint32_t));
    rows.clusters = work->clusters = ew_arena_allocate(memory, most, sizeof(uint32_t));
    rows.starts = work->starts =
        ew_arena_allocate(memory, (size_t)rows.repeats + 1, sizeof(uint32_t));
    rows.truth = work->truth = ew_arena_allocate(memory, most, sizeof(double));
    work->predicted = (ew_row_predictions){ew_arena_allocate(memory, most, sizeof(double)),
                                           ew_floats(memory, most * classes)};
    ew_scores *scores = ew_arena_allocate(pooled->validation->results, 1, sizeof *scores);
    if (!work->cell_of || !work->sizes || !work->clusters || !work->starts || !work->truth ||
        !work->predicted.values || !work->predicted.probabilities || !scores)
        return false;
    rows.count = add_up(pooled, work, report);
    for (size_t cell = 0; cell < rows.count; cell++) {
        float *own = work->predicted.probabilities + cell * classes;
        size_t best = 0;
        for (size_t k = 0; k < classes; k++) {
            own[k] /= (float)work->sizes[cell];
            best = own[k] > own[best] ? k : best;
        }
        work->predicted.values[cell] =
            classes ? (double)best : work->predicted.values[cell] / work->sizes[cell];
    }
    ew_metrics metrics;
    if (!ew_metrics_init(&metrics, rows, memory))
        return false;
    *scores = ew_metrics_scores(&metrics, work->predicted);
    report->by_subject = scores;
    return true;
}

bool ew_score_subjects(const ew_pooled_folds *pooled, ew_held_out *report) {
    const ew_table *table = pooled->validation->scope->problem->table;
    if (!table->groups)
        return true;
    subject_means work = {0};
    work.subject_of = ew_arena_allocate(&work.memory, table->rows, sizeof(uint32_t));
    ew_subject_score *subjects =
        ew_arena_allocate(pooled->validation->results,
                          ew_min(table->rows, report->prediction_count), sizeof *subjects);
    bool done = work.subject_of && subjects,
         pure = done && list_subjects(pooled, &work, subjects, report);
    if (report->subject_count == table->rows)
        report->subject_count = 0;
    else if (pure && (!table->classes || pooled->predicted.probabilities))
        done = score_means(pooled, &work, report);
    ew_arena_free(&work.memory);
    return done;
}
