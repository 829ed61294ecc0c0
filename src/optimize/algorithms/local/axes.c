/* Two searches along the axes, which take the variables in shuffled blocks. The coordinate search
 * narrows a step for each variable and tries the vertex of a parabola. The jump search looks for
 * other basins, often at a distance that has led to one before. */
#include "optimize/algorithms/local/local.h"

enum { REMEMBERED_JUMPS = 16 };
/* Of a range. */
static const double FIRST_STEP = 0.2, WIDEST_STEP = 0.4, SHORTEST_JUMP = 0.005;

typedef struct axes {
    uint32_t *order;
    uint32_t next, block;      /* of the order; how many variables the iteration probes */
    double *steps, *positions; /* of the coordinate search, and where it left each variable */
    double jumps[REMEMBERED_JUMPS];
    uint32_t oldest_jump;
} axes;

static void *take(ew_store *store, const ew_island_plan *plan) {
    size_t variables = plan->space->variables;
    axes *search;
    if (!EW_TAKE(store, search, 1))
        return NULL;
    EW_TAKE(store, search->order, variables);
    EW_TAKE(store, search->steps, variables);
    EW_TAKE(store, search->positions, variables);
    for (uint32_t i = 0; i < variables && !store->failed; i++) {
        search->order[i] = i;
        search->steps[i] = (plan->start_count ? 0.1 : 1) * FIRST_STEP * ew_reach(plan, i);
        search->positions[i] = NAN;
    }
    return search;
}

/* Lists the next variables that are free to move. */
static void take_block(axes *search, const ew_space *space, ew_random *random, uint32_t *block) {
    uint32_t *order = search->order;
    search->block = 0;
    for (; search->next < space->variables && search->block < EW_BLOCK; search->next++) {
        uint32_t chosen = search->next + ew_random_below(random, space->variables - search->next);
        uint32_t axis = order[chosen];
        order[chosen] = order[search->next];
        order[search->next] = axis;
        if (ew_range(space, axis) > 0)
            block[search->block++] = axis;
    }
    search->next %= space->variables;
}

/* Each variable of the block has a pair of probes, and perhaps one more after all the pairs. */
static void find_best_probes(const axes *search, const ew_local *local, ew_local_probe *best) {
    const ew_local_probe *extra = local->probes + 2 * (size_t)search->block;
    for (size_t i = 0; i < search->block; i++) {
        const ew_local_probe *pair = local->probes + 2 * i;
        best[i] = pair[ew_is_better(pair[1].outcome, pair[0].outcome)];
        if (extra < local->probes + local->probe_count && extra->axis == pair->axis) {
            best[i] = ew_is_better(extra->outcome, best[i].outcome) ? *extra : best[i];
            extra++;
        }
    }
}

static void join_winners(const axes *search, ew_local *local, ew_local_probe *best) {
    size_t count = 0;
    for (size_t i = 0; i < search->block; i++)
        if (ew_is_better(best[i].outcome, ew_base_outcome(local)))
            best[count++] = best[i];
    ew_join_probes(local, best, count);
}

static void straddle_block(axes *search, ew_local *local) {
    const ew_space *space = local->plan->space;
    uint32_t block[EW_BLOCK];
    ew_random random = ew_local_random(local);
    take_block(search, space, &random, block);
    for (size_t i = 0; i < search->block; i++) {
        size_t axis = block[i];
        double *step = &search->steps[axis], position = local->base[axis];
        /* If another search has moved the variable far, its step is out of date. */
        double drift = fabs(position - search->positions[axis]) / 8;
        double least = ew_is_integer(space, axis) ? 1 : 1e-30 * ew_range(space, axis);
        *step = fmax(least, fmin(fmax(*step, drift), WIDEST_STEP * ew_range(space, axis)));
        ew_add_probe_pair(local, axis, *step);
    }
}

static void try_vertices(const axes *search, ew_local *local) {
    for (size_t i = 0; i < search->block; i++) {
        const ew_local_probe *pair = local->probes + 2 * i;
        ew_local_parabola fit = ew_fit_parabola(local, pair);
        size_t axis = pair->axis;
        double reach = 4 * search->steps[axis], base = local->base[axis];
        if (isnan(fit.slope) || fit.slope == 0)
            continue;
        double offset = -fit.slope / fmax(fit.curvature, fabs(fit.slope) / reach);
        double vertex = ew_admissible(local->plan->space, axis, base + offset);
        if (vertex != base && vertex != pair[0].position && vertex != pair[1].position)
            ew_add_probe(local, axis, offset);
    }
}

/* A step that changes nothing is on a plateau or lost in rounding, so it grows. */
static void adapt_steps(axes *search, const ew_local *local, const ew_local_probe *best) {
    ew_outcome base = ew_base_outcome(local);
    for (size_t i = 0; i < search->block; i++) {
        size_t axis = best[i].axis;
        const ew_local_probe *pair = local->probes + 2 * i;
        double *step = &search->steps[axis];
        bool improved = ew_is_better(best[i].outcome, base);
        search->positions[axis] = improved ? best[i].position : local->base[axis];
        if (improved)
            *step = fmax(*step / 8, fabs(best[i].position - local->base[axis]) / 2);
        else if (ew_is_better(base, pair[0].outcome) || ew_is_better(base, pair[1].outcome))
            *step /= 3;
        else
            *step *= 4;
    }
}

static bool next_coordinates(void *state, ew_local *local) {
    ew_local_probe best[EW_BLOCK];
    if (local->stage == 0)
        straddle_block(state, local);
    if (local->stage == 1)
        try_vertices(state, local);
    if (local->stage == 2) {
        find_best_probes(state, local, best);
        adapt_steps(state, local, best);
        join_winners(state, local, best);
    }
    return local->stage <= 2;
}

/* Of a range. Short jumps are the likelier, as basins may be of any size. */
static double draw_jump(const axes *search, ew_random *random) {
    double share = ew_share_of(ew_random_next(random));
    uint32_t choice = ew_random_below(random, 2 * REMEMBERED_JUMPS);
    if (choice < REMEMBERED_JUMPS && search->jumps[choice] > 0)
        return search->jumps[choice] * (0.95 + 0.1 * share);
    return SHORTEST_JUMP + share * share * share;
}

static void jump_block(axes *search, ew_local *local) {
    const ew_space *space = local->plan->space;
    uint32_t block[EW_BLOCK];
    ew_random random = ew_local_random(local);
    take_block(search, space, &random, block);
    for (size_t i = 0; i < 2 * (size_t)search->block; i++) {
        size_t axis = block[i / 2];
        double offset = draw_jump(search, &random) * ew_range(space, axis);
        offset = (i % 2 ? 1 : -1) * (ew_is_integer(space, axis) ? ceil(offset) : offset);
        if (space->unordered && space->unordered[axis]) {
            double other =
                space->lower[axis] + ew_random_below(&random, (uint32_t)ew_range(space, axis));
            offset = other + (other >= local->base[axis]) - local->base[axis];
        }
        double position = local->base[axis] + offset;
        bool inside = position >= space->lower[axis] && position <= space->upper[axis];
        ew_add_probe(local, axis, inside ? offset : -offset);
    }
}

static bool next_jumps(void *state, ew_local *local) {
    axes *search = state;
    if (local->stage == 0)
        jump_block(search, local);
    if (local->stage != 1)
        return local->stage == 0;
    ew_local_probe best[EW_BLOCK];
    find_best_probes(search, local, best);
    for (const ew_local_probe *probe = best; probe < best + search->block; probe++) {
        if (!ew_is_better(probe->outcome, ew_base_outcome(local)))
            continue;
        search->jumps[search->oldest_jump] = fabs(probe->position - local->base[probe->axis]) /
                                             ew_range(local->plan->space, probe->axis);
        search->oldest_jump = (search->oldest_jump + 1) % REMEMBERED_JUMPS;
    }
    join_winners(search, local, best);
    return true;
}

static void transfer(void *state, const ew_space *space, ew_record *record) {
    axes *search = state;
    for (size_t i = 0; i < space->variables; i++)
        ew_record_bounded(record, &search->order[i], space->variables - 1);
    ew_record_bounded(record, &search->next, space->variables - 1);
    ew_record_bounded(record, &search->block, EW_BLOCK);
    EW_RECORD_ARRAY(record, search->steps, space->variables);
    EW_RECORD_ARRAY(record, search->positions, space->variables);
    EW_RECORD_VALUE(record, search->jumps);
    ew_record_bounded(record, &search->oldest_jump, REMEMBERED_JUMPS - 1);
}

const ew_local_search ew_coordinate_search = {take, next_coordinates, transfer};
const ew_local_search ew_jump_search = {take, next_jumps, transfer};
