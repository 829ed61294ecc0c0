#include "evolve/numeric/points.h"

void *ew_store_take(ew_store *store, size_t count, size_t size) {
    void *taken = ew_arena_allocate(&store->arena, count, size);
    store->failed |= !taken;
    return taken;
}

ew_trials ew_trials_take(ew_store *store, const ew_space *space, size_t capacity) {
    ew_trials trials = {.stride = space->variables};
    EW_TAKE(store, trials.points, capacity * space->variables);
    EW_TAKE(store, trials.values, capacity * space->objectives);
    EW_TAKE(store, trials.violations, capacity);
    return trials;
}

void ew_sort_by(ew_sort_item *items, ew_sort_item *spare, size_t count, const double *values,
                size_t stride) {
    bool sorted = true;
    for (size_t i = 0; i < count; i++) {
        items[i].key = ew_sort_key64(values[items[i].index * stride]);
        sorted &= i == 0 || items[i - 1].key <= items[i].key;
    }
    if (!sorted)
        ew_sort(items, spare, count);
}

double *ew_member_take(ew_store *store, const ew_space *space) {
    double *member;
    if (EW_TAKE(store, member, ew_member_size(space))) {
        memcpy(member, space->lower, space->variables * sizeof *member);
        member[space->variables] = member[space->variables + 1] = INFINITY;
    }
    return member;
}

ew_outcome ew_keep_best_trial(const ew_space *space, const ew_trials *trials, double *best) {
    size_t winner = 0;
    for (size_t i = 1; i < trials->count; i++)
        if (ew_is_better(ew_trial_outcome(trials, i), ew_trial_outcome(trials, winner)))
            winner = i;
    ew_outcome outcome = ew_trial_outcome(trials, winner);
    if (ew_is_better(outcome, ew_member_outcome(space, best))) {
        memcpy(best, trials->points + winner * trials->stride, space->variables * sizeof *best);
        best[space->variables] = outcome.value;
        best[space->variables + 1] = outcome.violation;
    }
    return outcome;
}

bool ew_keep_best_member(const ew_space *space, const double *members, size_t count, double *best) {
    size_t size = ew_member_size(space);
    const double *winner = best;
    for (const double *member = members; member < members + count * size; member += size)
        if (ew_is_better(ew_member_outcome(space, member), ew_member_outcome(space, winner)))
            winner = member;
    if (winner != best)
        memcpy(best, winner, size * sizeof *best);
    return winner != best;
}
