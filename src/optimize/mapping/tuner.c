#include "optimize/mapping/tuner.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"

/* Trials may lose this much time, and this share of the run. */
static const double ALLOWANCE_SECONDS = 0.3, ALLOWANCE_SHARE = 0.02;
/* Long enough to dwarf the waits at its ends. */
static const double TRIAL_SECONDS = 2e-3, EXHAUSTIVE_TRIAL_SECONDS = 10e-3;
/* A mapping is promising if it is predicted within this factor of the best prediction. The factor
 * grows with the run, in case the model is badly wrong. */
static const double PROMISING = 5;
enum { MOST_TRIALS = 10, MOST_TRIAL_GENERATIONS = 1000 };

static uint32_t rung_below(uint32_t count) {
    uint32_t step = 1;
    while (count / step >= 4)
        step *= 2;
    return count / step * step;
}

bool ew_tuner_allows(const ew_tuner *tuner, const ew_tuning_table *table, int layout,
                     ew_error *why_not) {
    ew_layout own = ew_layout_at(layout);
    if (!ew_layout_is_feasible(own, &table->algorithm, &tuner->device, why_not))
        return false;
    if (!tuner->built[own.placement])
        ew_error_format(why_not, "the known-answer check does not fit in shared memory");
    return tuner->built[own.placement];
}

static void fill_table(const ew_tuner *tuner, ew_tuning_table *table) {
    ew_candidate_layout *candidates = table->candidates;
    table->best = -1;
    for (int layout = 0; layout < EW_LAYOUTS; layout++) {
        ew_candidate_layout *own = &candidates[layout];
        own->feasible = ew_tuner_allows(tuner, table, layout, NULL);
        if (!own->feasible)
            continue;
        own->predicted = ew_layout_predict(ew_layout_at(layout), &table->algorithm, &tuner->device);
        if (table->best < 0 || own->predicted < candidates[table->best].predicted)
            table->best = layout;
    }
    if (tuner->forced >= 0 && candidates[tuner->forced].feasible)
        table->best = tuner->forced;
}

int ew_tuner_table(ew_tuner *tuner, const ew_objective *objective, ew_workload workload) {
    uint32_t *items = workload.rule == EW_ONLY_POINTS ? &workload.population : &workload.islands;
    *items = rung_below(*items);
    for (int index = 0; index < tuner->table_count; index++) {
        const ew_workload *known = &tuner->tables[index]->algorithm.workload;
        if (known->rule == workload.rule && known->islands == workload.islands &&
            known->population == workload.population)
            return index;
    }
    ew_tuning_table *table =
        tuner->table_count < EW_MOST_TABLES ? ew_allocate(1, sizeof *table) : NULL;
    if (!table)
        return -1;
    table->algorithm = ew_graph_of_algorithm(objective, workload);
    fill_table(tuner, table);
    tuner->tables[tuner->table_count] = table;
    return tuner->table_count++;
}

double ew_tuner_estimate(const ew_tuning_table *table, int layout) {
    const ew_candidate_layout *own = &table->candidates[layout];
    const ew_candidate_layout *best = &table->candidates[table->best];
    if (own->trials)
        return own->measured;
    return own->predicted * (best->trials ? best->measured / best->predicted : 1);
}

static double seconds_lost(const ew_tuner *tuner, bool outside_trials_too) {
    double lost = 0;
    for (int index = 0; index < tuner->table_count; index++) {
        const ew_tuning_table *table = tuner->tables[index];
        for (int layout = 0; table->best >= 0 && layout < EW_LAYOUTS; layout++) {
            const ew_candidate_layout *own = &table->candidates[layout];
            double best = ew_tuner_estimate(table, table->best);
            lost += own->trial_seconds - own->trial_generations * best;
            if (outside_trials_too && own->trials)
                lost += own->other_generations * (own->measured - best);
        }
    }
    return lost;
}

double ew_tuner_seconds_lost(const ew_tuner *tuner) {
    return seconds_lost(tuner, true);
}

/* Close rivals are timed more often, and again as the run goes on, so that neither noise
 * nor a busy spell decides between them. */
static uint32_t trials_deserved(const ew_tuner *tuner, const ew_tuning_table *table, int layout,
                                double least_predicted, double elapsed) {
    const ew_candidate_layout *own = &table->candidates[layout];
    if (!own->feasible || (layout != table->best && tuner->forced >= 0))
        return 0;
    if (layout != table->best && !table->candidates[table->best].trials)
        return 0;
    double ratio = ew_tuner_estimate(table, layout) / ew_tuner_estimate(table, table->best);
    if (tuner->forced == EW_TUNE_EXHAUSTIVELY)
        return ratio < 3 ? MOST_TRIALS : 2;
    if (!own->trials)
        return layout == table->best ||
               own->predicted < PROMISING * (1 + elapsed) * least_predicted;
    uint32_t doublings = (uint32_t)ilogb(1 + elapsed);
    if (ratio < 1.25)
        return MOST_TRIALS + 2 * doublings;
    return ratio < 1.7 ? 4 + doublings : ratio < 3 ? 2 + doublings / 2 : 1;
}

static double expected_loss(const ew_tuning_table *table, ew_trial trial) {
    double gap = ew_tuner_estimate(table, trial.layout) - ew_tuner_estimate(table, table->best);
    return trial.generations * fmax(0, gap);
}

bool ew_tuner_suggest(const ew_tuner *tuner, const ew_tuning_table *table, double now,
                      ew_trial *trial) {
    const ew_candidate_layout *all = table->candidates;
    double least_predicted = INFINITY, elapsed = now - tuner->started;
    for (int layout = 0; layout < EW_LAYOUTS; layout++)
        if (all[layout].feasible)
            least_predicted = fmin(least_predicted, all[layout].predicted);
    int next = -1;
    for (int layout = 0; layout < EW_LAYOUTS; layout++) {
        if (all[layout].planned > all[layout].trials ||
            all[layout].planned >= trials_deserved(tuner, table, layout, least_predicted, elapsed))
            continue;
        if (next < 0 || all[layout].planned < all[next].planned ||
            (all[layout].planned == all[next].planned &&
             ew_tuner_estimate(table, layout) < ew_tuner_estimate(table, next)))
            next = layout;
    }
    if (next < 0)
        return false;
    bool exhaustive = tuner->forced == EW_TUNE_EXHAUSTIVELY;
    double generations =
        (exhaustive ? EXHAUSTIVE_TRIAL_SECONDS : TRIAL_SECONDS) / ew_tuner_estimate(table, next);
    *trial = (ew_trial){next, (uint32_t)fmin(ceil(generations), MOST_TRIAL_GENERATIONS)};
    return exhaustive ||
           seconds_lost(tuner, false) + tuner->promised + expected_loss(table, *trial) <
               ALLOWANCE_SECONDS + ALLOWANCE_SHARE * elapsed;
}

void ew_tuner_begin(ew_tuner *tuner, ew_tuning_table *table, ew_trial trial) {
    table->candidates[trial.layout].planned++;
    tuner->promised += expected_loss(table, trial);
}

void ew_tuner_end(ew_tuner *tuner, ew_tuning_table *table, ew_trial trial, double seconds) {
    ew_candidate_layout *own = &table->candidates[trial.layout];
    tuner->promised = 0;
    if (!(seconds > 0)) {
        own->planned--;
        return;
    }
    own->measured = fmin(seconds / trial.generations, own->trials ? own->measured : INFINITY);
    own->trials++;
    own->trial_seconds += seconds;
    own->trial_generations += trial.generations;
    if (own->measured < ew_tuner_estimate(table, table->best))
        table->best = trial.layout;
}

void ew_tuner_free(ew_tuner *tuner) {
    for (int index = 0; tuner && index < tuner->table_count; index++)
        free(tuner->tables[index]);
    free(tuner);
}
