/* Notices noise, and then keeps the best value an average of fresh evaluations.
 *
 * The test evaluates twins of the best point, which differ from it only in the last digits, so no
 * point is paid for twice. If their values zigzag, the function is noisy. From then on only CMA-ES
 * searches, and its mean is evaluated several times now and then, and at the end. */
#include "base/memory.h"
#include "optimize/algorithms/portfolio/portfolio.h"

enum { LEAST_REPEATS = 4, REPEATS_IN = 20 /* evaluations */ };

static bool is_real(const ew_space *space, size_t axis) {
    return !ew_is_integer(space, axis) && ew_range(space, axis) > 0;
}

static uint32_t repeats_after(double evaluations) {
    return (uint32_t)ew_within(evaluations / REPEATS_IN, LEAST_REPEATS, EW_NOISE_REPEATS);
}

/* The last average takes what the budget leaves of whole generations. */
static bool plan_average(ew_portfolio *island) {
    ew_portfolio_noise *noise = &island->now.noise;
    double made = (double)island->now.evaluations, left = ew_portfolio_left(island);
    bool is_last = left <= repeats_after(made + left) + island->cma->run.population;
    if (!is_last && island->now.evaluations < noise->due)
        return false;
    noise->count = is_last ? (uint32_t)ew_within(left, 1, EW_NOISE_REPEATS) : repeats_after(made);
    noise->count = (uint32_t)ew_min(noise->count, ew_most_repeats(island->plan.space));
    for (size_t i = 0; i < island->cma->variables; i++)
        island->repeats.points[i] =
            noise->repeats == 0 ? island->best[i]
                                : ew_admissible(island->plan.space, i, island->cma->mean[i]);
    return true;
}

static bool next(ew_portfolio *island, size_t search, bool may_begin) {
    (void)search, (void)may_begin;
    const ew_space *space = island->plan.space;
    ew_portfolio_noise *noise = &island->now.noise;
    if (isinf(ew_portfolio_best(island).value))
        return false;
    if (noise->is_noisy)
        return plan_average(island);
    if (noise->twins == 0) {
        if (island->now.evaluations < noise->due || !isinf(ew_count_points(space)))
            return false;
        memcpy(island->repeats.points, island->best, space->variables * sizeof(double));
        noise->values[noise->twins++] = ew_portfolio_best(island).value;
    }
    noise->count = noise->twins == 1 ? 1 : EW_TWINS - noise->twins;
    return true;
}

/* The first row of `repeats` holds the point, and the request follows it. */
static ew_trials propose(ew_portfolio *island, size_t search) {
    (void)search;
    const ew_space *space = island->plan.space;
    const ew_portfolio_noise *noise = &island->now.noise;
    ew_trials trials = island->repeats;
    const double *point = trials.points;
    trials.points += trials.stride;
    trials.count = noise->count;
    trials.are_repeats = noise->is_noisy;
    for (size_t i = 0; i < trials.count * trials.stride; i++) {
        size_t axis = i % trials.stride, twin = noise->twins + i / trials.stride;
        double step = 0x1p-51 * fabs(point[axis]) + 0x1p-56 * ew_reach(&island->plan, axis);
        step *= point[axis] < space->lower[axis] + ew_range(space, axis) / 2 ? 1 : -1;
        trials.points[i] = noise->is_noisy || !is_real(space, axis)
                               ? point[axis]
                               : ew_admissible(space, axis, point[axis] + (double)twin * step);
    }
    return trials;
}

/* The point replaces the best one unless it is clearly worse. Choosing the lower of two like
 * averages would bring the luck back. Further values of the same point join its average. */
static void take_average(ew_portfolio *island, const ew_trials *trials) {
    ew_portfolio_noise *noise = &island->now.noise;
    double count = 0, squares = 0;
    ew_outcome mean = {0, 0}, best = ew_portfolio_best(island);
    size_t bytes = trials->stride * sizeof(double);
    bool is_same = noise->repeats > 0 && memcmp(island->best, island->repeats.points, bytes) == 0;
    if (is_same) {
        mean = best;
        count = noise->repeats;
        squares = (count - 1) * noise->deviation * noise->deviation;
    }
    for (size_t i = 0; i < trials->count; i++) {
        if (isinf(trials->violations[i]))
            continue;
        double change = trials->values[i] - mean.value;
        mean.value += change / ++count;
        mean.violation += (trials->violations[i] - mean.violation) / count;
        squares += change * (trials->values[i] - mean.value);
    }
    noise->due = island->now.evaluations + ew_max(island->now.evaluations / 3, 20);
    if (count < 2 || 2 * count < fmin(noise->repeats, ew_most_repeats(island->plan.space)) ||
        !isfinite(squares))
        return;
    double deviation = sqrt(squares / (count - 1));
    if (noise->repeats > 0 && !is_same) {
        best.value +=
            3 * fmax(deviation, noise->deviation) * sqrt(1 / count + 1.0 / noise->repeats);
        if (ew_is_better(best, mean))
            return;
    }
    memcpy(island->best, island->repeats.points, bytes);
    island->best[trials->stride] = mean.value;
    island->best[trials->stride + 1] = mean.violation;
    noise->repeats = (uint32_t)count;
    noise->deviation = deviation;
}

/* How often the twins' values turn, by more than rounding explains; -1 if they do not move. A kink
 * or a step makes one turn at most. */
static int count_turns(const ew_portfolio *island) {
    const ew_portfolio_noise *noise = &island->now.noise;
    double last = noise->values[0], way = 0;
    double rounding = 1e-10 * fabs(last) + 1e-12 * fabs(island->now.first_worst - last);
    int turns = -1;
    for (size_t i = 1; i < noise->twins; i++) {
        double change = noise->values[i] - last;
        if (!isfinite(change) || !(fabs(change) > rounding))
            continue;
        turns += copysign(1, change) != way;
        way = copysign(1, change);
        last = noise->values[i];
    }
    return turns;
}

static void accept(ew_portfolio *island, size_t search) {
    ew_portfolio_noise *noise = &island->now.noise;
    const ew_trials *trials = &island->requests[search];
    if (noise->is_noisy) {
        take_average(island, trials);
        return;
    }
    for (size_t i = 0; i < trials->count && noise->twins < EW_TWINS; i++)
        noise->values[noise->twins++] = trials->values[i];
    int turns = count_turns(island);
    if (noise->twins < EW_TWINS && (turns >= 0 || isinf(noise->values[1])))
        return;
    noise->twins = 0;
    noise->due = 4 * island->now.evaluations + 50;
    noise->is_noisy = turns >= 2;
    if (noise->is_noisy)
        take_average(island, trials);
    else
        ew_keep_best_trial(island->plan.space, trials, island->best);
}

/* Once its gains are lost in the noise, a larger population averages that out. */
void ew_outgrow_noise(ew_portfolio *island, const ew_trials *samples) {
    ew_portfolio_noise *noise = &island->now.noise;
    ew_cma *cma = island->cma;
    for (size_t i = 0; i < samples->count; i++) {
        noise->sum += isinf(samples->values[i]) ? 0 : samples->values[i];
        noise->samples += !isinf(samples->values[i]);
    }
    double population = cma->run.population;
    if (noise->samples < 3 * population + 6 * (double)cma->variables)
        return;
    double level = noise->sum / noise->samples;
    bool is_lost = fabs(noise->level - level) < 3 * noise->deviation / sqrt(noise->samples);
    noise->level = level;
    noise->sum = noise->samples = 0;
    if (is_lost && ew_portfolio_left(island) > 20 * population)
        ew_cma_resize(cma, (uint32_t)ew_min(2 * (size_t)population, cma->most_population));
}

const ew_portfolio_search ew_noise_search = {next, propose, accept};
