/* The rest of a generation. A trial is compared as soon as it has its outcome. Once all are,
 * ew_keep, ew_find_centre and ew_tally_progress may run at once, and ew_settle follows the last of
 * those. */
#ifndef EW_KERNELS_OPTIMIZE_KEEP_H
#define EW_KERNELS_OPTIMIZE_KEEP_H

#include "kernels/optimize/breed.h"

enum { EW_CENTRE_PAIRS = 32 };

/* `outputs` has the value and then the constraints. The rule is that of evolve/method.h. */
EW_INLINE void ew_record_outcome(EW_STATE ew_population *population, int trial,
                                 const EW_WORK double *outputs, int constraints) {
    double violation = 0;
    for (int k = 1; k <= constraints; k++)
        violation += ew_greatest64(outputs[k], 0);
    bool sound = fabs(outputs[0]) < EW_INFINITY64 && violation >= 0;
    ew_column(population, EW_TRIAL_VALUES)[trial] = sound ? outputs[0] : EW_INFINITY64;
    ew_column(population, EW_TRIAL_VIOLATIONS)[trial] = sound ? violation : EW_INFINITY64;
}

/* A tie goes to the trial, so that a search drifts across a plateau. */
EW_INLINE void ew_compare_trial(EW_STATE ew_population *population, ew_u64 generation, int trial) {
    double verdict = 0;
    if (population->rule != EW_RULE_CSO && generation > 0) {
        double before = ew_column(population, EW_VIOLATIONS)[trial];
        double after = ew_column(population, EW_TRIAL_VIOLATIONS)[trial];
        if (before == after) {
            before = ew_column(population, EW_VALUES)[trial];
            after = ew_column(population, EW_TRIAL_VALUES)[trial];
        }
        verdict = before == after ? 0.0 : ew_least64(before - after, 1e100);
    }
    ew_column(population, EW_VERDICTS)[trial] = verdict;
}

EW_INLINE void ew_keep(ew_team team, EW_STATE ew_population *population, int trial) {
    double verdict = ew_column(population, EW_VERDICTS)[trial];
    if (verdict < 0)
        return;
    int own = ew_places_of(population)[trial].own, stride = population->stride;
    const EW_STATE double *x = ew_row(population, EW_TRIALS, trial);
    EW_STATE double *member = ew_row(population, EW_MEMBERS, own);
    EW_STATE double *archived = ew_row(population, EW_HISTORY, own);
    if (population->rule == EW_RULE_DE && verdict > 0) {
        EW_EACH (j, team, stride) {
            archived[j] = member[j];
            member[j] = x[j];
        }
    } else {
        EW_EACH (j, team, stride)
            member[j] = x[j];
    }
    if (team.lane == 0) {
        ew_column(population, EW_VALUES)[own] = ew_column(population, EW_TRIAL_VALUES)[trial];
        ew_column(population, EW_VIOLATIONS)[own] =
            ew_column(population, EW_TRIAL_VIOLATIONS)[trial];
    }
}

/* The mean of the first few pairs, which are a random sample. The mean of all would be the one step
 * of a generation whose depth grows with the population. */
EW_INLINE void ew_find_centre(ew_team team, EW_STATE ew_population *population, ew_u64 generation) {
    if (population->rule != EW_RULE_CSO || ew_centre_weight(population->size) == 0)
        return;
    EW_STATE double *centre = ew_centre(population);
    int stride = population->stride;
    for (int pair = 0; pair < EW_CENTRE_PAIRS; pair++) {
        const EW_STATE double *x = ew_row(population, EW_TRIALS, pair);
        const EW_STATE double *winner =
            generation == 0 ? ew_row(population, EW_TRIALS, EW_CENTRE_PAIRS + pair)
                            : ew_row(population, EW_MEMBERS, ew_places_of(population)[pair].leader);
        double share = 0.5 / EW_CENTRE_PAIRS;
        EW_EACH (j, team, stride)
            centre[j] = ew_fma64(x[j], share, ew_fma64(winner[j], share, pair ? centre[j] : 0.0));
    }
}

EW_INLINE double ew_hit(double value, double violation, double target) {
    return (violation == 0 ? 1.0 : 0.0) * (value <= target ? 1.0 : 0.0);
}

EW_INLINE void ew_tally_progress(ew_team team, EW_STATE ew_population *population, int count) {
    const EW_STATE double *values = ew_column(population, EW_TRIAL_VALUES);
    const EW_STATE double *violations = ew_column(population, EW_TRIAL_VIOLATIONS);
    double target = population->target;
    EW_SUM(population->tallies[EW_HITS], team, i, count, ew_hit(values[i], violations[i], target))
    if (population->rule != EW_RULE_DE)
        return;
    const EW_STATE double *gain = ew_column(population, EW_VERDICTS),
                          *rate = ew_column(population, EW_RATES);
    const EW_STATE double *scale = ew_column(population, EW_SCALES);
    EW_SUM(population->tallies[EW_GAINS], team, i, count, ew_greatest64(gain[i], 0))
    EW_SUM(population->tallies[EW_GAINED_RATES], team, i, count,
           ew_greatest64(gain[i], 0) * rate[i])
    EW_SUM(population->tallies[EW_GAINED_SCALES], team, i, count,
           ew_greatest64(gain[i], 0) * scale[i])
    EW_SUM(population->tallies[EW_GAINED_SQUARES], team, i, count,
           ew_greatest64(gain[i], 0) * ew_square64(scale[i]))
}

EW_INLINE double ew_tallied(const EW_STATE ew_population *population, int tally) {
    double sum = 0;
    for (int lane = 0; lane < EW_FOLD_LANES; lane += 2)
        sum += population->tallies[tally][lane] + population->tallies[tally][lane + 1];
    return sum;
}

/* For one thread. DE remembers the settings that gained most. Returns whether a trial has met the
 * target. */
EW_INLINE bool ew_settle(EW_STATE ew_population *population) {
    double scales = population->rule == EW_RULE_DE ? ew_tallied(population, EW_GAINED_SCALES) : 0.0;
    if (scales > 0) {
        int slot = population->next_memory;
        population->scale_memory[slot] = ew_tallied(population, EW_GAINED_SQUARES) / scales;
        population->rate_memory[slot] =
            ew_tallied(population, EW_GAINED_RATES) / ew_tallied(population, EW_GAINS);
        population->next_memory = (slot + 1) % EW_MEMORY;
    }
    population->has_hit = (short)(ew_tallied(population, EW_HITS) > 0);
    return population->has_hit;
}

#endif
