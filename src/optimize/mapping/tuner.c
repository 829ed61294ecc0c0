#include "optimize/mapping/tuner.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"

/* Trials may lose this much time, and this share of the run. */
static const double ALLOWANCE_SECONDS = 0.3, ALLOWANCE_SHARE = 0.02;
/* Long enough to dwarf the waits at its ends. */
static const double TRIAL_SECONDS = 2e-3;
/* A mapping is promising if it is predicted within this factor of the best. The factor
 * grows with the run, in case the model is badly wrong. */
static const double PROMISING = 5;
/* A rival takes over at the first ratio after CLOSE_TRIALS, or at the second after FEW_TRIALS. */
static const double WINNING = 0.98, ROUT = 0.7;
enum { FEW_TRIALS = 5, CLOSE_TRIALS = 11, MOST_TRIAL_GENERATIONS = 1000 };

static uint32_t rung_below(uint32_t count) {
    uint32_t step = 1;
    while (count / step >= 4)
        step *= 2;
    return count / step * step;
}

bool ew_tuner_allows(const ew_mapping_tuner *tuner, const ew_tuning_table *table, int layout,
                     ew_error *why_not) {
    ew_launch_layout own = ew_layout_at(layout);
    if (!ew_layout_is_feasible(own, &table->algorithm, &tuner->device, why_not))
        return false;
    if (!tuner->built[own.placement])
        ew_error_format(why_not, "the known-answer check does not fit in shared memory");
    return tuner->built[own.placement];
}

static void fill_table(const ew_mapping_tuner *tuner, ew_tuning_table *table) {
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

int ew_tuner_table(ew_mapping_tuner *tuner, const ew_objective *objective,
                   ew_mapping_workload workload) {
    uint32_t *items = workload.rule == EW_ONLY_POINTS ? &workload.population : &workload.islands;
    *items = rung_below(*items);
    return ew_tuner_exact_table(tuner, objective, workload);
}

int ew_tuner_exact_table(ew_mapping_tuner *tuner, const ew_objective *objective,
                         ew_mapping_workload workload) {
    for (int index = 0; index < tuner->table_count; index++) {
        const ew_mapping_workload *known = &tuner->tables[index]->algorithm.workload;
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

/* Of an even number the lower, since noise mostly adds. */
static void add_timing(ew_tuner_timings *timings, double value) {
    timings->values[timings->count++ % EW_KEPT_TIMINGS] = value;
    size_t kept = ew_min(timings->count, EW_KEPT_TIMINGS);
    double sorted[EW_KEPT_TIMINGS];
    for (size_t i = 0; i < kept; i++) {
        size_t place = i;
        for (; place > 0 && sorted[place - 1] > timings->values[i]; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = timings->values[i];
    }
    timings->median = kept ? sorted[(kept - 1) / 2] : value;
}

static void scale_timings(ew_tuner_timings *timings, double factor) {
    for (size_t i = 0; i < EW_KEPT_TIMINGS; i++)
        timings->values[i] *= factor;
    timings->median *= factor;
}

uint32_t ew_tuner_trials(const ew_tuning_table *table, int layout) {
    return layout == table->best ? table->seconds.count : table->candidates[layout].ratios.count;
}

static double ratio_of(const ew_tuning_table *table, int layout) {
    const ew_candidate_layout *own = &table->candidates[layout];
    if (layout != table->best && own->ratios.count)
        return own->ratios.median;
    return own->predicted / table->candidates[table->best].predicted;
}

double ew_tuner_estimate(const ew_tuning_table *table, int layout) {
    return ratio_of(table, layout) * (table->seconds.count
                                          ? table->seconds.median
                                          : table->candidates[table->best].predicted);
}

static double expected_loss(const ew_tuning_table *table, int layout, double generations) {
    return generations * fmax(0, ratio_of(table, layout) - 1) *
           ew_tuner_estimate(table, table->best);
}

double ew_tuner_seconds_lost(const ew_mapping_tuner *tuner) {
    double lost = tuner->lost;
    for (int index = 0; index < tuner->table_count; index++) {
        const ew_tuning_table *table = tuner->tables[index];
        for (int layout = 0; layout < EW_LAYOUTS; layout++)
            if (table->candidates[layout].outside_trials > 0)
                lost += expected_loss(table, layout, table->candidates[layout].outside_trials);
    }
    return lost;
}

/* Close rivals are timed more often, and again as the run goes on. */
static uint32_t trials_deserved(const ew_mapping_tuner *tuner, const ew_tuning_table *table,
                                int layout, double elapsed) {
    const ew_candidate_layout *own = &table->candidates[layout];
    if (!own->feasible || own->under_way || layout == table->best || tuner->forced >= 0)
        return 0;
    double ratio = ratio_of(table, layout);
    if (tuner->forced == EW_TUNE_EXHAUSTIVELY)
        return ratio < 1.7 ? EW_KEPT_TIMINGS : FEW_TRIALS;
    uint32_t doublings = (uint32_t)ilogb(1 + elapsed);
    if (!own->ratios.count)
        return ratio < PROMISING * (1 + doublings);
    if (ratio < 1.25)
        return CLOSE_TRIALS + 4 * doublings;
    return ratio < 1.7 ? FEW_TRIALS + doublings : ratio < 4 ? 2 + doublings : 1 + (doublings > 0);
}

/* The least tried and the fastest, so that hopeless ones never use up what close ones need. One
 * that seems to win gets its turns sooner. */
static int next_rival(const ew_mapping_tuner *tuner, const ew_tuning_table *table, double elapsed) {
    int next = -1;
    double soonest = INFINITY;
    for (int layout = 0; layout < EW_LAYOUTS; layout++) {
        uint32_t trials = table->candidates[layout].ratios.count;
        if (trials >= trials_deserved(tuner, table, layout, elapsed))
            continue;
        double ratio = ratio_of(table, layout);
        double haste = ratio < ROUT && trials < FEW_TRIALS ? 0 : ratio < WINNING ? 0.25 : 1;
        double turn = (1 + haste * trials) * ratio * ratio;
        if (tuner->forced == EW_TUNE_EXHAUSTIVELY)
            turn = trials + ratio / (1 + ratio);
        if (turn < soonest) {
            soonest = turn;
            next = layout;
        }
    }
    return next;
}

static ew_tuner_trial trial_of(const ew_tuning_table *table, int layout) {
    double generations = ceil(TRIAL_SECONDS / ew_tuner_estimate(table, layout));
    return (ew_tuner_trial){layout, (uint32_t)fmin(generations, MOST_TRIAL_GENERATIONS),
                            layout != table->best};
}

bool ew_tuner_suggest(const ew_mapping_tuner *tuner, const ew_tuning_table *table, double now,
                      ew_tuner_trial *trial) {
    double elapsed = now - tuner->started;
    int next = table->seconds.count ? next_rival(tuner, table, elapsed) : -1;
    *trial = trial_of(table, table->best);
    if (next < 0)
        return table->seconds.count < CLOSE_TRIALS && !table->candidates[table->best].under_way;
    ew_tuner_trial rival = trial_of(table, next);
    if (table->rival_is_next)
        *trial = rival;
    return tuner->forced == EW_TUNE_EXHAUSTIVELY ||
           tuner->lost + tuner->promised + expected_loss(table, next, rival.generations) <
               ALLOWANCE_SECONDS + ALLOWANCE_SHARE * elapsed;
}

void ew_tuner_begin(ew_mapping_tuner *tuner, ew_tuning_table *table, ew_tuner_trial trial) {
    ew_candidate_layout *own = &table->candidates[trial.layout];
    own->under_way = true;
    own->generations += trial.generations;
    own->outside_trials += trial.is_rival ? 0 : trial.generations;
    table->rival_is_next = !trial.is_rival;
    tuner->promised += expected_loss(table, trial.layout, trial.generations);
}

/* The loser keeps their duels, seen from its side. After only a few, which luck may have decided,
 * every other record shrinks to one timing, and is earned again. */
static void crown(ew_tuning_table *table, int winner) {
    ew_tuner_timings duels = table->candidates[winner].ratios;
    ew_tuner_timings *loser = &table->candidates[table->best].ratios;
    for (int layout = 0; layout < EW_LAYOUTS; layout++) {
        ew_tuner_timings *ratios = &table->candidates[layout].ratios;
        scale_timings(ratios, 1 / duels.median);
        if (duels.count < CLOSE_TRIALS && ratios->count)
            *ratios = (ew_tuner_timings){{ratios->median}, ratios->median, 1};
    }
    *loser = (ew_tuner_timings){0};
    for (size_t i = 0; i < ew_min(duels.count, EW_KEPT_TIMINGS); i++)
        add_timing(loser, 1 / duels.values[i]);
    scale_timings(&table->seconds, duels.median);
    table->yardstick *= duels.median;
    table->best = winner;
}

void ew_tuner_end(ew_mapping_tuner *tuner, ew_tuning_table *table, ew_tuner_trial trial,
                  double seconds) {
    ew_candidate_layout *own = &table->candidates[trial.layout];
    double each = seconds / trial.generations;
    own->under_way = false;
    tuner->promised = 0;
    if (!(seconds > 0))
        return;
    /* The best may have changed since the trial was planned. */
    if (!trial.is_rival || trial.layout == table->best) {
        table->yardstick = each / ratio_of(table, trial.layout);
        add_timing(&table->seconds, table->yardstick);
        return;
    }
    add_timing(&own->ratios, each / table->yardstick);
    tuner->lost += trial.generations * fmax(0, each - table->yardstick);
    if (own->ratios.count >= FEW_TRIALS &&
        own->ratios.median < (own->ratios.count < CLOSE_TRIALS ? ROUT : WINNING))
        crown(table, trial.layout);
}

void ew_tuner_free(ew_mapping_tuner *tuner) {
    for (int index = 0; tuner && index < tuner->table_count; index++)
        free(tuner->tables[index]);
    free(tuner);
}
