/* Picks the next run by its expected improvement, which may be a second run of a setting. */
#include <math.h>

#include "base/hash.h"
#include "base/memory.h"
#include "energy/planner/cost.h"
#include "energy/tune/surrogate.h"

/* A larger grid is looked at in random places, and then along each knob from the best of those. */
enum { MOST_CANDIDATES = 1024, CLIMBS = 2 };
/* As a share of the cost: a run that is expected to gain less is not made. */
static const double LEAST_GAIN = 0.0001;
/* With a limit on the slowdown, one run in this many seeks the fastest setting. */
enum { TURNS = 4 };

typedef struct search {
    const ew_tune_state *tuner;
    const ew_tuning_model *surrogate;
    double weight, limit;
    ew_figures fastest;
    double least_cost; /* of the settings that ran within the limit */
    uint64_t best_run, proposal;
    double gain; /* of the proposal */
} search;

static double normal_below(double z) {
    return erfc(-z / M_SQRT2) / 2;
}

/* A batch that is too large fails whatever the other knobs say, and so do those beyond it. */
static bool level_has_run(const ew_tune_state *tuner, const ew_tune_axis *axis, size_t least,
                          size_t most) {
    for (const ew_tune_visit *own = tuner->visits; own < tuner->visits + tuner->visit_count; own++)
        if (!own->failed && ew_tune_level(axis, own->point) >= least &&
            ew_tune_level(axis, own->point) <= most)
            return true;
    return false;
}

static bool shares_blame(const ew_tune_state *tuner, const ew_tune_axis *axis, size_t level,
                         size_t failed) {
    if (!axis->positions)
        return level == failed && !level_has_run(tuner, axis, failed, failed);
    return (level >= failed && !level_has_run(tuner, axis, failed, axis->count)) ||
           (level <= failed && !level_has_run(tuner, axis, 0, failed));
}

static double chance_to_run(const ew_tune_state *tuner, uint64_t point) {
    double chance = 1;
    for (const ew_tune_visit *own = tuner->visits; own < tuner->visits + tuner->visit_count;
         own++) {
        size_t differences = 0;
        bool blamed = false;
        for (size_t i = 0; own->failed && i < tuner->axis_count; i++) {
            const ew_tune_axis *axis = &tuner->axes[i];
            size_t level = ew_tune_level(axis, point), failed = ew_tune_level(axis, own->point);
            differences += level != failed;
            blamed |= shares_blame(tuner, axis, level, failed);
        }
        if (own->failed)
            chance *= differences == 0 ? 0 : blamed ? 0.1 : differences == 1 ? 0.5 : 1;
    }
    return chance;
}

/* Noise lessens what one more run can teach of a setting that is known well. */
static double expected_gain(const search *own, uint64_t point) {
    ew_forecast guess = ew_tuning_model_at(own->surrogate, point);
    double powered = own->weight * guess.figures.watts / own->fastest.watts;
    double share = powered / (1 - own->weight + powered);
    double doubt = hypot(guess.doubt.seconds, share * guess.doubt.watts);
    double noise = hypot(own->surrogate->time.scales[EW_GP_NOISE],
                         share * own->surrogate->power.scales[EW_GP_NOISE]);
    double z = log(own->least_cost / ew_cost(guess.figures, own->fastest, own->weight)) / doubt;
    return doubt * (z * normal_below(z) + exp(-z * z / 2) / sqrt(2 * M_PI)) *
           (1 - noise / hypot(doubt, noise)) *
           normal_below(log(own->limit / guess.figures.seconds) / guess.doubt.seconds);
}

static void consider(search *own, uint64_t point) {
    double gain = expected_gain(own, point);
    if (gain > own->gain && (gain *= chance_to_run(own->tuner, point)) > own->gain)
        own->gain = gain, own->proposal = point;
}

static void consider_neighbours(search *own, uint64_t point) {
    const ew_tune_state *tuner = own->tuner;
    for (const ew_tune_axis *axis = tuner->axes; axis < tuner->axes + tuner->axis_count; axis++)
        for (size_t level = 0; level < axis->count; level++)
            consider(own, point + (level - ew_tune_level(axis, point)) * axis->stride);
}

static void review_runs(search *own, bool for_speed) {
    const ew_tune_state *tuner = own->tuner;
    const ew_goal *goal = &tuner->options.goal;
    const ew_tune_visit *end = tuner->visits + tuner->visit_count;
    own->fastest.seconds = own->least_cost = INFINITY;
    for (const ew_tune_visit *run = tuner->visits; run < end; run++) {
        ew_figures figures = ew_tuning_model_at(own->surrogate, run->point).figures;
        if (!run->failed && figures.seconds < own->fastest.seconds)
            own->fastest = figures;
    }
    own->limit = fmin(goal->deadline, own->fastest.seconds * (1 + goal->max_slowdown));
    own->weight = goal->energy_weight;
    if (for_speed || own->limit < own->fastest.seconds)
        own->weight = 0, own->limit = INFINITY;
    for (const ew_tune_visit *run = tuner->visits; run < end; run++) {
        ew_figures figures = ew_tuning_model_at(own->surrogate, run->point).figures;
        double cost = ew_cost(figures, own->fastest, own->weight);
        if (!run->failed && figures.seconds <= own->limit && cost < own->least_cost)
            own->least_cost = cost, own->best_run = run->point;
    }
}

static bool find(const ew_tuning_model *surrogate, bool for_speed, uint64_t *point) {
    const ew_tune_state *tuner = surrogate->tuner;
    search own = {.tuner = tuner, .surrogate = surrogate, .gain = LEAST_GAIN};
    bool large = tuner->grid_count > MOST_CANDIDATES;
    review_runs(&own, for_speed);
    own.proposal = own.best_run;
    for (uint64_t i = 0; i < ew_min(tuner->grid_count, MOST_CANDIDATES); i++)
        consider(&own, large ? ew_hash(tuner->visit_count, &i, sizeof i) % tuner->grid_count : i);
    for (int climb = 0; large && climb <= CLIMBS; climb++)
        consider_neighbours(&own, climb ? own.proposal : own.best_run);
    *point = own.proposal;
    return own.gain > LEAST_GAIN;
}

ew_status ew_tune_propose(const ew_tune_state *tuner, uint64_t *point, bool *found,
                          ew_error *error) {
    ew_tuning_model surrogate;
    ew_status status = ew_tuning_model_fit(&surrogate, tuner, error);
    bool for_speed = isfinite(tuner->options.goal.max_slowdown) && tuner->visit_count % TURNS == 0;
    *found = status == EW_OK &&
             ((for_speed && find(&surrogate, true, point)) || find(&surrogate, false, point));
    ew_arena_free(&surrogate.memory);
    return status;
}
