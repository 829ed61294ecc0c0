#include "optimize/algorithms/local/separable.h"

enum { STALLED_ROUNDS = 20 };
/* Of the span of an axis's values: the least gain worth a parabola, and worth a halving. */
static const double LEAST_GAIN = 1e-11, DISTANT_GAIN = 1e-4;

void ew_separable_take(ew_separable *search, ew_store *store, const ew_island_plan *plan) {
    size_t variables = plan->space->variables;
    *search = (ew_separable){plan, .base = ew_member_take(store, plan->space),
                             .trials = ew_trials_take(store, plan->space, variables + 1)};
    EW_TAKE(store, search->joined, variables);
    EW_TAKE(store, search->next, variables);
    EW_TAKE(store, search->counts, variables);
    EW_TAKE(store, search->samples, variables * EW_MOST_AXIS_SAMPLES);
    search->now.is_over = plan->space->constraints > 0;
}

static ew_axis_sample *samples_of(const ew_separable *search, size_t axis) {
    return search->samples + axis * EW_MOST_AXIS_SAMPLES;
}

static void insert(ew_separable *search, size_t axis, ew_axis_sample sample) {
    ew_axis_sample *samples = samples_of(search, axis);
    size_t place = search->counts[axis]++;
    for (; place > 0 && samples[place - 1].position > sample.position; place--)
        samples[place] = samples[place - 1];
    samples[place] = sample;
}

static ew_axis_sample least_of(const ew_separable *search, size_t axis) {
    const ew_axis_sample *samples = samples_of(search, axis), *least = samples;
    for (size_t i = 1; i < search->counts[axis]; i++)
        least = samples[i].change < least->change ? &samples[i] : least;
    return *least;
}

/* NaN unless the variable can take a value near `position` that lies strictly between the two. */
static double between(const ew_space *space, size_t axis, const ew_axis_sample *pair,
                      double position) {
    position = ew_admissible(space, axis, position);
    return position > pair[0].position && position < pair[1].position ? position : NAN;
}

/* Of three samples whose middle one is lowest. */
static ew_axis_sample vertex_of(const ew_axis_sample *three) {
    double left = three[0].position - three[1].position;
    double right = three[2].position - three[1].position;
    double down = (three[0].change - three[1].change) / left;
    double up = (three[2].change - three[1].change) / right;
    double half = (up - down) / (right - left), offset = (right - up / half) / 2;
    ew_axis_sample vertex = {three[1].position + offset, three[1].change - half * offset * offset};
    /* With one side far wider, parabolas creep, so that side is cut instead. */
    double wide = right > -left ? right : left, narrow = right > -left ? left : right;
    if (fabs(wide) > 20 * fabs(narrow) && fabs(offset) < 3 * fabs(narrow))
        vertex.position = three[1].position + copysign(sqrt(fabs(wide * narrow)), wide);
    return vertex;
}

static double choose_position(const ew_separable *search, size_t axis) {
    const ew_space *space = search->plan->space;
    const ew_axis_sample *samples = samples_of(search, axis);
    size_t count = search->counts[axis];
    double least = least_of(search, axis).change, most = least;
    for (size_t i = 0; i < count; i++)
        most = isinf(samples[i].change) ? most : fmax(most, samples[i].change);
    double goal = least - LEAST_GAIN * (most - least), lowest = goal, chosen = NAN;
    for (const ew_axis_sample *at = samples; at + 2 < samples + count; at++) {
        if (!(at[1].change < at[0].change && at[1].change <= at[2].change))
            continue;
        ew_axis_sample vertex = vertex_of(at);
        double position =
            between(space, axis, at + (vertex.position > at[1].position), vertex.position);
        if (vertex.change < lowest && !isnan(position)) {
            lowest = vertex.change;
            chosen = position;
        }
    }
    if (!isnan(chosen))
        return chosen;
    double easiest = INFINITY;
    goal = least - DISTANT_GAIN * (most - least);
    for (const ew_axis_sample *at = samples; at + 1 < samples + count; at++) {
        double rises =
            sqrt(fmin(at[0].change, most) - goal) + sqrt(fmin(at[1].change, most) - goal);
        double width = at[1].position - at[0].position;
        double position = between(space, axis, at, at[0].position + width / 2);
        if (rises / width < easiest && !isnan(position)) {
            easiest = rises / width;
            chosen = position;
        }
    }
    return chosen;
}

/* The test: one step on each axis, and all those steps together. */
static void plan_test(ew_separable *search, const double *best) {
    const ew_island_plan *plan = search->plan;
    ew_random random = ew_random_stream(plan->seed, plan->island, UINT32_MAX, 0);
    memcpy(search->base, best, ew_member_size(plan->space) * sizeof *best);
    for (size_t axis = 0; axis < plan->space->variables; axis++) {
        double step = (0.1 + 0.2 * ew_share_of(ew_random_next(&random))) * ew_reach(plan, axis);
        step = ew_is_integer(plan->space, axis) ? ceil(step) : step;
        step = best[axis] + step > plan->space->upper[axis] ? -step : step;
        search->joined[axis] = ew_admissible(plan->space, axis, best[axis] + step);
        search->next[axis] = search->joined[axis] == best[axis] ? NAN : search->joined[axis];
        insert(search, axis, (ew_axis_sample){best[axis], 0});
    }
    search->now.has_join = true;
}

bool ew_separable_next(ew_separable *search, const double *best) {
    const ew_space *space = search->plan->space;
    if (search->now.is_over)
        return false;
    if (search->now.round == 0) {
        plan_test(search, best);
        return true;
    }
    if (search->now.round > search->now.gained + STALLED_ROUNDS) {
        search->now.gained = search->now.round;
        return false;
    }
    bool any = search->now.has_join;
    for (size_t axis = 0; axis < space->variables; axis++) {
        const ew_axis_sample *samples = samples_of(search, axis);
        size_t count = search->counts[axis];
        search->next[axis] = count == EW_MOST_AXIS_SAMPLES            ? NAN
                             : samples->position > space->lower[axis] ? space->lower[axis]
                             : samples[count - 1].position < space->upper[axis]
                                 ? space->upper[axis]
                                 : choose_position(search, axis);
        any |= !isnan(search->next[axis]);
    }
    search->now.is_over = !any;
    return any;
}

ew_trials ew_separable_propose(ew_separable *search) {
    ew_trials *trials = &search->trials;
    size_t bytes = trials->stride * sizeof(double);
    trials->count = 0;
    for (size_t axis = 0; axis < trials->stride; axis++) {
        if (isnan(search->next[axis]))
            continue;
        double *point = trials->points + trials->count++ * trials->stride;
        memcpy(point, search->base, bytes);
        point[axis] = search->next[axis];
    }
    if (search->now.has_join || trials->count == 0)
        memcpy(trials->points + trials->count++ * trials->stride, search->joined, bytes);
    return *trials;
}

void ew_separable_accept(ew_separable *search) {
    size_t variables = search->trials.stride;
    const double *value = search->trials.values;
    double base = search->base[variables], tested = 0, promised = 0, size = fabs(base) / 1e4;
    bool moved = false;
    for (size_t axis = 0; axis < variables; axis++) {
        if (!isnan(search->next[axis])) {
            double change = *value++ - base;
            insert(search, axis, (ew_axis_sample){search->next[axis], change});
            search->next[axis] = NAN;
            tested += change;
            size += search->now.round == 0 ? fabs(change) : 0;
        }
        ew_axis_sample least = least_of(search, axis);
        moved |= least.position != search->joined[axis];
        search->joined[axis] = least.position;
        promised += least.change;
    }
    double expected = search->now.round++ == 0 ? tested : search->now.promised;
    if (search->now.has_join)
        search->now.is_over =
            !(fabs(*value - base - expected) < 1e-8 * (size + fabs(expected))) || isinf(size);
    if (promised < search->now.promised * (1 + 1e-10))
        search->now.gained = search->now.round;
    search->now.has_join = moved;
    search->now.promised = promised;
}

void ew_separable_transfer(ew_separable *search, ew_record *record) {
    const ew_space *space = search->plan->space;
    EW_RECORD_VALUE(record, search->now);
    if (search->now.is_over)
        return;
    EW_RECORD_ARRAY(record, search->base, ew_member_size(space));
    EW_RECORD_ARRAY(record, search->joined, space->variables);
    EW_RECORD_ARRAY(record, search->next, space->variables);
    for (size_t axis = 0; axis < space->variables; axis++) {
        uint32_t *count = &search->counts[axis];
        ew_record_bounded(record, count, EW_MOST_AXIS_SAMPLES - !isnan(search->next[axis]));
        record->failed |= search->now.round > 0 && *count == 0;
        EW_RECORD_ARRAY(record, samples_of(search, axis), *count);
    }
}
