/* How the portfolio drives its searches, other than CMA-ES. */
#include "base/memory.h"
#include "optimize/algorithms/portfolio/portfolio.h"

enum { SURVEY_STREAM = 1, DESCENT_STREAM };
/* Of the reach: how far the first points lie from the start, and a near restart from the best. */
static const double FIRST_WIDTH = 0.1, NEAR_WIDTH = 0.2;

const ew_local_search *const ew_portfolio_locals[EW_LOCALS] = {
    &ew_newton_search, &ew_coordinate_search, &ew_jump_search};

static bool has_best(const ew_portfolio *island) {
    return !isinf(ew_portfolio_best(island).value);
}

static bool next_evolution(ew_portfolio *island, size_t search, bool may_begin) {
    (void)search;
    return may_begin && island->evolution;
}

static ew_trials propose_evolution(ew_portfolio *island, size_t search) {
    (void)search;
    return ew_de_algorithm.propose(island->evolution);
}

bool ew_renew_evolution(ew_portfolio *island, uint32_t rebirths) {
    ew_island_plan plan = island->plans[EW_EVOLUTION];
    plan.seed += rebirths;
    plan.start_count = rebirths ? 0 : plan.start_count;
    void *fresh = ew_de_algorithm.create(&plan, island->isa);
    if (!fresh)
        return false;
    ew_de_algorithm.destroy(island->evolution);
    island->evolution = fresh;
    island->now.rebirths = rebirths;
    return true;
}

static void accept_evolution(ew_portfolio *island, size_t search) {
    const ew_trials *trials = &island->requests[search];
    bool all_tie = true;
    for (size_t i = 1; i < trials->count; i++)
        all_tie &= trials->violations[i] == trials->violations[0] &&
                   !(fabs(trials->values[i] - trials->values[0]) > 1e-12 * fabs(trials->values[0]));
    ew_de_algorithm.accept(island->evolution);
    if (all_tie)
        ew_renew_evolution(island, island->now.rebirths + 1);
}

static bool next_local(ew_portfolio *island, size_t search, bool may_begin) {
    size_t own = search - EW_NEWTON;
    uint32_t *is_iterating = &island->now.is_iterating[own];
    for (int round = 0; round < 2; round++) {
        *is_iterating =
            *is_iterating && ew_local_continue(&island->locals[own], ew_portfolio_locals[own],
                                               island->local_states[own]);
        if (*is_iterating || round > 0 || !may_begin || !has_best(island))
            break;
        ew_local_begin(&island->locals[own], island->best);
        *is_iterating = true;
    }
    return *is_iterating;
}

static ew_trials propose_local(ew_portfolio *island, size_t search) {
    return ew_local_propose(&island->locals[search - EW_NEWTON]);
}

static void accept_local(ew_portfolio *island, size_t search) {
    ew_local_accept(&island->locals[search - EW_NEWTON]);
}

static double draw_between(const ew_space *space, size_t axis, double centre, double width,
                           ew_random *random) {
    double margin = ew_is_integer(space, axis) ? 0.5 : 0;
    double low = fmax(space->lower[axis], centre - width) - margin;
    double high = fmin(space->upper[axis], centre + width) + margin;
    return ew_admissible(space, axis, low + ew_share_of(ew_random_next(random)) * (high - low));
}

/* By turns anywhere, and near the best point. SQP does not move integers, so there they step. */
static void draw_start(ew_portfolio *island) {
    const ew_island_plan *plan = &island->plan;
    const ew_space *space = plan->space;
    uint32_t number = island->now.descents;
    ew_random random = ew_random_stream(plan->seed, plan->island, number, DESCENT_STREAM);
    bool is_near = has_best(island) && number % 3 == 0;
    for (size_t i = 0; i < space->variables; i++) {
        double reach = ew_reach(plan, i), width = ew_range(space, i);
        if (is_near)
            width = ew_is_integer(space, i) ? 1 : NEAR_WIDTH * reach;
        else if (has_best(island) && number % 2)
            width = reach;
        island->point[i] = draw_between(space, i, island->best[i], width, &random);
    }
}

static bool next_descent(ew_portfolio *island, size_t search, bool may_begin) {
    (void)search;
    ew_sqp *sqp = &island->sqp;
    if (sqp->run.stage == EW_SQP_IDLE && may_begin) {
        bool polishes = has_best(island) && !island->now.is_polished;
        if (!polishes)
            draw_start(island);
        ew_sqp_begin(sqp, polishes ? island->best : island->point);
        island->now.is_polished = true;
        island->now.descents += !polishes;
    }
    return sqp->run.stage != EW_SQP_IDLE;
}

static ew_trials propose_descent(ew_portfolio *island, size_t search) {
    (void)search;
    return ew_sqp_propose(&island->sqp);
}

static void accept_descent(ew_portfolio *island, size_t search) {
    (void)search;
    ew_sqp_accept(&island->sqp, ew_portfolio_best(island));
}

static bool next_separable(ew_portfolio *island, size_t search, bool may_begin) {
    (void)search, (void)may_begin;
    return has_best(island) && ew_separable_next(&island->separable, island->best);
}

static ew_trials propose_separable(ew_portfolio *island, size_t search) {
    (void)search;
    return ew_separable_propose(&island->separable);
}

static void accept_separable(ew_portfolio *island, size_t search) {
    (void)search;
    ew_separable_accept(&island->separable);
}

/* Counts through a finite space. Returns false past its last point. */
static bool point_at(const ew_space *space, uint64_t number, double *point) {
    for (size_t i = 0; i < space->variables; i++) {
        uint64_t values = (uint64_t)ew_range(space, i) + 1;
        point[i] = space->lower[i] + (double)(number % values);
        number /= values;
    }
    return number == 0;
}

/* It is due at first, and when the other searches find nothing new in a finite space. */
static bool next_survey(ew_portfolio *island, size_t search, bool may_begin) {
    (void)search, (void)may_begin;
    const ew_archive *archive = &island->archive;
    if (!island->now.surveyed)
        return island->commits;
    if (island->now.idle < EW_MOST_IDLE || isinf(ew_count_points(island->plan.space)))
        return false;
    for (; point_at(island->plan.space, island->now.cursor, island->point); island->now.cursor++)
        if (ew_archive_find(archive, island->point, ew_archive_key(archive, island->point)) ==
            EW_NO_ROW)
            return true;
    return false;
}

/* The first points are the starts, and a few near them or near the centre. */
static ew_trials propose_survey(ew_portfolio *island, size_t search) {
    (void)search;
    const ew_island_plan *plan = &island->plan;
    const ew_space *space = plan->space;
    ew_trials *trials = &island->survey;
    size_t n = space->variables;
    if (island->now.surveyed) {
        for (trials->count = 0; trials->count < plan->population; trials->count++)
            if (!point_at(space, island->now.cursor + trials->count,
                          trials->points + trials->count * n) &&
                trials->count)
                break;
        return *trials;
    }
    ew_random random = ew_random_stream(plan->seed, plan->island, 0, SURVEY_STREAM);
    trials->count = (uint32_t)ew_max(3, plan->start_count);
    for (size_t i = 0; i < trials->count * n; i++) {
        size_t axis = i % n;
        double centre =
            plan->start_count ? plan->starts[axis] : space->lower[axis] + ew_range(space, axis) / 2;
        trials->points[i] =
            i < plan->start_count * n
                ? plan->starts[i]
                : draw_between(space, axis, centre, FIRST_WIDTH * ew_reach(plan, axis), &random);
    }
    return *trials;
}

static void accept_survey(ew_portfolio *island, size_t search) {
    island->now.cursor += island->now.surveyed ? island->requests[search].count : 0;
    island->now.surveyed = true;
}

static const ew_portfolio_search evolution = {next_evolution, propose_evolution, accept_evolution};
static const ew_portfolio_search local = {next_local, propose_local, accept_local};
static const ew_portfolio_search descent = {next_descent, propose_descent, accept_descent};
static const ew_portfolio_search separable = {next_separable, propose_separable, accept_separable};
static const ew_portfolio_search survey = {next_survey, propose_survey, accept_survey};

const ew_portfolio_search *const ew_portfolio_searches[EW_SEARCHES] = {
    [EW_STRATEGY] = &ew_strategy_search,
    [EW_EVOLUTION] = &evolution,
    [EW_NEWTON] = &local,
    [EW_COORDINATES] = &local,
    [EW_JUMPS] = &local,
    [EW_SQP] = &descent,
    [EW_SEPARABLE] = &separable,
    [EW_SURVEY] = &survey,
    [EW_NOISE] = &ew_noise_search};
