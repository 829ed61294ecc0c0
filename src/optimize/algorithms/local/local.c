#include "optimize/algorithms/local/local.h"

#include "base/memory.h"

enum { LEAST_CAPACITY = 16, MOST_CAPACITY = 256, USUAL_COORDINATES = 1 << 18 };

static uint32_t most_probes(const ew_space *space) {
    return 2 * space->variables + 3 * EW_BLOCK;
}

uint32_t ew_local_capacity(const ew_space *space) {
    return (uint32_t)ew_max(LEAST_CAPACITY,
                            ew_min(MOST_CAPACITY, USUAL_COORDINATES / space->variables));
}

void ew_local_take(ew_local *local, ew_store *store, const ew_island_plan *plan, ew_isa isa) {
    const ew_space *space = plan->space;
    *local = (ew_local){
        .plan = plan, .routines = ew_routines_for(isa), .capacity = ew_local_capacity(space)};
    local->base = ew_member_take(store, space);
    local->trials = ew_trials_take(store, space, local->capacity);
    EW_TAKE(store, local->probes, most_probes(space));
    EW_TAKE(store, local->direction, space->variables);
    EW_TAKE(store, local->places, space->variables);
}

void ew_local_begin(ew_local *local, const double *base) {
    memcpy(local->base, base, ew_member_size(local->plan->space) * sizeof *base);
    local->iteration++;
    local->stage = local->probe_count = local->probes_done = 0;
    local->move_count = local->moves_done = 0;
}

bool ew_local_continue(ew_local *local, const ew_local_search *search, void *state) {
    for (; local->probes_done == local->probe_count && local->moves_done == local->move_count;
         local->stage++)
        if (!search->next(state, local))
            return false;
    return true;
}

static void make_move(const ew_local *local, const ew_local_move *move, double *point) {
    const ew_space *space = local->plan->space;
    for (size_t i = 0; i < space->variables; i++)
        if (local->places[i] < move->places)
            point[i] = ew_admissible(space, i, point[i] + move->length * local->direction[i]);
}

ew_trials ew_local_propose(ew_local *local) {
    ew_trials *trials = &local->trials;
    uint32_t probes = local->probe_count - local->probes_done;
    trials->count =
        probes ? (uint32_t)ew_min(probes, local->capacity) : local->move_count - local->moves_done;
    for (size_t i = 0; i < trials->count; i++) {
        double *point = trials->points + i * trials->stride;
        memcpy(point, local->base, trials->stride * sizeof *point);
        if (probes) {
            const ew_local_probe *probe = &local->probes[local->probes_done + i];
            point[probe->axis] = probe->position;
        } else {
            make_move(local, &local->moves[local->moves_done + i], point);
        }
    }
    return *trials;
}

void ew_local_accept(ew_local *local) {
    for (size_t i = 0; i < local->trials.count; i++) {
        if (local->probes_done < local->probe_count)
            local->probes[local->probes_done++].outcome = ew_trial_outcome(&local->trials, i);
        else
            local->moves[local->moves_done++].outcome = ew_trial_outcome(&local->trials, i);
    }
}

void ew_local_transfer(ew_local *local, ew_record *record) {
    const ew_space *space = local->plan->space;
    EW_RECORD_VALUE(record, local->iteration);
    EW_RECORD_VALUE(record, local->stage);
    ew_record_bounded(record, &local->probe_count, most_probes(space));
    ew_record_bounded(record, &local->probes_done, local->probe_count);
    ew_record_bounded(record, &local->move_count, EW_MOST_MOVES);
    ew_record_bounded(record, &local->moves_done, local->move_count);
    EW_RECORD_ARRAY(record, local->base, ew_member_size(space));
    EW_RECORD_ARRAY(record, local->probes, local->probe_count);
    EW_RECORD_ARRAY(record, local->moves, local->move_count);
    EW_RECORD_ARRAY(record, local->direction, space->variables);
    EW_RECORD_ARRAY(record, local->places, space->variables);
    for (size_t i = 0; i < local->probe_count; i++)
        record->failed |= local->probes[i].axis >= space->variables;
}

ew_random ew_local_random(const ew_local *local) {
    return ew_random_stream(local->plan->seed, local->plan->island, local->iteration,
                            local->stream);
}

void ew_add_probe(ew_local *local, size_t axis, double offset) {
    double position = ew_admissible(local->plan->space, axis, local->base[axis] + offset);
    if (local->probe_count < most_probes(local->plan->space))
        local->probes[local->probe_count++] = (ew_local_probe){axis, position, EW_FAILED};
}

void ew_add_probe_pair(ew_local *local, size_t axis, double step) {
    const ew_space *space = local->plan->space;
    double nearer = ew_is_integer(space, axis) ? 2 * step : step / 2;
    ew_add_probe(local, axis, local->base[axis] < space->upper[axis] ? step : -nearer);
    ew_add_probe(local, axis, local->base[axis] > space->lower[axis] ? -step : nearer);
}

void ew_add_move(ew_local *local, double length, size_t places) {
    if (local->move_count < EW_MOST_MOVES)
        local->moves[local->move_count++] = (ew_local_move){length, places, EW_FAILED};
}

ew_local_parabola ew_fit_parabola(const ew_local *local, const ew_local_probe pair[2]) {
    ew_outcome base = ew_base_outcome(local);
    double offsets[2], slopes[2];
    for (size_t i = 0; i < 2; i++) {
        offsets[i] = pair[i].position - local->base[pair[i].axis];
        slopes[i] = (pair[i].outcome.value - base.value) / offsets[i];
    }
    double half = (slopes[0] - slopes[1]) / (offsets[0] - offsets[1]);
    ew_local_parabola fit = {slopes[0] - half * offsets[0], 2 * half};
    return isfinite(fit.slope) && isfinite(fit.curvature) ? fit : (ew_local_parabola){NAN, NAN};
}

void ew_join_probes(ew_local *local, ew_local_probe *winners, size_t count) {
    for (size_t i = 1; i < count; i++) {
        ew_local_probe moved = winners[i];
        size_t place = i;
        for (; place > 0 && ew_is_better(moved.outcome, winners[place - 1].outcome); place--)
            winners[place] = winners[place - 1];
        winners[place] = moved;
    }
    memset(local->places, 0xFF, local->plan->space->variables * sizeof *local->places);
    for (uint32_t i = 0; i < count; i++) {
        local->direction[winners[i].axis] = winners[i].position - local->base[winners[i].axis];
        local->places[winners[i].axis] = i;
    }
    for (size_t places = count; places > 1; places /= 2)
        ew_add_move(local, 1, places);
    for (size_t divisor = 2; divisor <= ew_min(count, 4); divisor *= 2)
        ew_add_move(local, 1 / (double)divisor, count);
}
