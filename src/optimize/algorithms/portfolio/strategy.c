/* CMA-ES in the portfolio. A run keeps the turn while it learns, and loses it only once it has
 * converged, or has narrowed too far to catch up with the best point. */
#include "base/memory.h"
#include "optimize/algorithms/portfolio/portfolio.h"

static const double FIRST_DEVIATION = 0.2; /* of a range */
static const double HOPELESS_LAG = 10;     /* times its pace */

static bool is_screened(const ew_portfolio *island) {
    return island->has_surrogate && !island->now.noise.is_noisy;
}

/* Smooth basins fall to SQP, so what is left is likely rugged, and wants the largest population
 * whose run the budget can finish. */
static uint32_t choose_population(const ew_portfolio *island) {
    const ew_cma *cma = island->cma;
    double n = (double)cma->variables, least = cma->plan.population;
    double affordable = ew_portfolio_left(island) / (60 + 10 * n); /* generations */
    double wanted = island->now.runs                  ? 2.0 * cma->run.population
                    : island->plan.space->constraints ? least
                                                      : 4 * least;
    return (uint32_t)ew_within(island->has_window ? least : fmin(wanted, affordable), least,
                               cma->most_population);
}

static bool has_loose_bounds(const ew_island_plan *plan) {
    for (size_t axis = 0; axis < plan->space->variables; axis++)
        if (ew_reach(plan, axis) < ew_range(plan->space, axis))
            return true;
    return false;
}

static void begin_run(ew_portfolio *island) {
    ew_portfolio_state *now = &island->now;
    const ew_island_plan *plan = &island->plan;
    const double *start = isinf(ew_portfolio_best(island).value)
                              ? plan->start_count ? plan->starts : NULL
                              : island->best;
    bool is_near =
        now->runs == 0 ? plan->start_count > 0 : now->runs % 2 == 0 && has_loose_bounds(plan);
    ew_cma_restart(island->cma, choose_population(island), is_near ? start : NULL, FIRST_DEVIATION);
    if (island->has_surrogate)
        ew_surrogate_restart(&island->surrogate);
    now->runs++;
    now->is_running = true;
    now->run_level = EW_FAILED;
}

static bool next(ew_portfolio *island, size_t search, bool may_begin) {
    (void)search;
    if (!island->commits)
        return may_begin;
    if (!island->now.is_running && may_begin)
        begin_run(island);
    if (island->now.is_running && is_screened(island))
        ew_surrogate_next(&island->surrogate);
    return island->now.is_running;
}

static ew_trials propose(ew_portfolio *island, size_t search) {
    (void)search;
    return is_screened(island) ? ew_surrogate_propose(&island->surrogate)
                               : ew_cmaes_algorithm.propose(island->cma);
}

/* Now and then it compares its lag with its samples' spread and with what they lately gained. */
static bool is_hopeless(ew_portfolio *island) {
    const ew_cma *cma = island->cma;
    uint32_t interval = 10 + 10 * (uint32_t)cma->variables / cma->run.population;
    if (cma->run.generation % interval != 0)
        return false;
    ew_outcome best = ew_portfolio_best(island), before = island->now.run_level;
    ew_outcome first = ew_trial_outcome(&cma->trials, cma->order[0].index);
    ew_outcome level = island->now.run_level = cma->run.median;
    double pace = fabs(before.value - level.value) + fabs(level.value - first.value);
    return first.violation == 0 && level.violation == 0 && before.violation == 0 &&
           first.value - best.value > HOPELESS_LAG * pace;
}

static void accept(ew_portfolio *island, size_t search) {
    ew_cma *cma = island->cma;
    uint32_t restarts = cma->restarts, generation = cma->generation;
    uint32_t population = cma->run.population;
    if (is_screened(island))
        ew_surrogate_accept(&island->surrogate);
    else
        ew_cmaes_algorithm.accept(cma);
    if (island->now.noise.is_noisy) {
        ew_outgrow_noise(island, &island->requests[search]);
    } else if (island->commits && generation != cma->generation &&
               (restarts != cma->restarts || is_hopeless(island))) {
        island->now.is_running = false;
        ew_cma_resize(cma, population);
    }
}

const ew_portfolio_search ew_strategy_search = {next, propose, accept};
