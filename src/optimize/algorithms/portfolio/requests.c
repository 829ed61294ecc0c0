/* Passes the oldest request on for evaluation, less the points that the archive knows. */
#include "base/memory.h"
#include "optimize/algorithms/portfolio/portfolio.h"

enum { FIRST_VALUES = 3 };

/* Only SQP has room for constraints. */
static void answer(ew_trials *request, size_t trial, size_t constraints, ew_outcome outcome,
                   const double *values) {
    request->values[trial] = outcome.value;
    request->violations[trial] = outcome.violation;
    if (request->constraints && constraints)
        memcpy(request->constraints + trial * constraints, values, constraints * sizeof *values);
}

static bool is_sifted(const ew_portfolio *island) {
    return island->has_archive && !island->requests[island->now.queue[0]].are_repeats;
}

/* Answers the known points, unless all are to go out again, and gathers the others. */
static void sift(ew_portfolio *island, ew_trials *request, bool uses_archive) {
    const ew_space *space = island->plan.space;
    ew_archive *batch = &island->batch;
    ew_archive_clear(batch);
    for (size_t i = 0; i < request->count; i++) {
        const double *point = request->points + i * request->stride;
        uint64_t key = ew_archive_key(batch, point);
        uint64_t row = uses_archive ? ew_archive_find(&island->archive, point, key) : EW_NO_ROW;
        island->rows[i] = EW_NO_ROW;
        if (row != EW_NO_ROW) {
            const double *known = ew_archive_row(&island->archive, row);
            answer(request, i, space->constraints, ew_member_outcome(space, known),
                   known + ew_member_size(space));
            continue;
        }
        if ((row = ew_archive_find(batch, point, key)) == EW_NO_ROW) {
            row = batch->count;
            island->keys[row - batch->oldest] = key;
            ew_archive_add(batch, point, key);
        }
        island->rows[i] = row - batch->oldest;
    }
    island->trials.count = (uint32_t)(batch->count - batch->oldest);
}

static void hand_back(ew_portfolio *island, uint32_t cost) {
    ew_portfolio_state *now = &island->now;
    size_t search = now->queue[0];
    const ew_trials *request = &island->requests[search];
    memmove(now->queue, now->queue + 1, --now->queued * sizeof *now->queue);
    ew_outcome before = ew_portfolio_best(island), outcome = EW_FAILED;
    /* On a noisy function the least value is luck. */
    if (search != EW_NOISE && (!now->noise.is_noisy || now->noise.repeats == 0))
        outcome = ew_keep_best_trial(island->plan.space, request, island->best);
    if (ew_is_better(outcome, before))
        now->is_polished = search == EW_SQP;
    if (search == now->turn) {
        now->before = isinf(now->before.value) ? outcome : now->before;
        now->reached = ew_is_better(outcome, now->reached) ? outcome : now->reached;
        now->spent += ew_max(cost, 1);
    }
    ew_portfolio_searches[search]->accept(island, search);
}

ew_trials ew_portfolio_propose(void *state) {
    ew_portfolio *island = state;
    for (;; island->now.idle++) {
        ew_fill_queue(island);
        ew_trials *request = &island->requests[island->now.queue[0]];
        if (!is_sifted(island))
            return *request;
        sift(island, request, true);
        if (island->trials.count == 0 && island->now.idle > 2 * EW_MOST_IDLE)
            sift(island, request, false);
        if (island->trials.count > 0)
            return island->trials;
        hand_back(island, 0);
    }
}

ew_trials ew_portfolio_preview(void *state, uint32_t index) {
    const ew_portfolio *island = state;
    return index + 1 < island->now.queued ? island->requests[island->now.queue[index + 1]]
                                          : (ew_trials){0};
}

/* Returns whether any point was new. */
static bool keep_answers(ew_portfolio *island, size_t count) {
    const ew_trials *trials = &island->trials;
    ew_trials *request = &island->requests[island->now.queue[0]];
    size_t constraints = island->plan.space->constraints;
    for (size_t i = 0; i < request->count; i++)
        if (island->rows[i] != EW_NO_ROW)
            answer(request, i, constraints, ew_trial_outcome(trials, island->rows[i]),
                   trials->constraints + island->rows[i] * constraints);
    if (ew_archive_find(&island->archive, trials->points, island->keys[0]) != EW_NO_ROW)
        return false;
    for (size_t i = 0; i < count; i++) {
        double *row =
            ew_archive_add(&island->archive, trials->points + i * trials->stride, island->keys[i]);
        row[0] = trials->values[i];
        row[1] = trials->violations[i];
        memcpy(row + 2, trials->constraints + i * constraints, constraints * sizeof *row);
    }
    return true;
}

void ew_portfolio_accept(void *state) {
    ew_portfolio *island = state;
    ew_portfolio_state *now = &island->now;
    const ew_trials *trials =
        is_sifted(island) ? &island->trials : &island->requests[now->queue[0]];
    uint32_t count = trials->count;
    if (island->plan.limit)
        count = (uint32_t)ew_min(count, island->plan.limit - now->evaluations);
    if (!is_sifted(island) || keep_answers(island, count))
        now->idle = 0;
    for (size_t i = 0; i < count && (now->evaluations < FIRST_VALUES || isnan(now->first_worst));
         i++)
        if (isfinite(trials->values[i]))
            now->first_worst = fmax(now->first_worst, trials->values[i]);
    now->evaluations += count;
    hand_back(island, count);
}
