/* L-BFGS on finite differences. Now and then a scan with wide steps measures each variable's
 * curvature, which scales the search, and its promise. Only the promising variables are then
 * differenced, so where a few of many matter most, an iteration costs only those few. */
#include "base/memory.h"
#include "kernels/optimize/maths.h"
#include "optimize/algorithms/local/local.h"

enum { MEMORY = 32, ALWAYS_ACTIVE = 64, LEADERS = 8, MOST_LINES = 3 };
enum { BEGIN, SCAN, GRADIENT, LINE, RETRIES };
static const double FIRST_SPAN = 0.02, WIDEST_SPAN = 0.1; /* of a range */
static const double LEAST_PROMISE = 1e-3;                 /* of the leaders' mean */
static const double LEAST_NOISE = 1e-14, MOST_NOISE = 1e-4;

/* Stored as it is. */
typedef struct tally {
    uint32_t waiting; /* which request is open */
    uint32_t active, pairs, lines;
    uint64_t until_scan; /* evaluations */
    uint64_t has_gradient;
    double noise; /* of a value, relatively */
    double damping;
    double best_length;
    ew_outcome best;
} tally;

typedef struct newton {
    tally now;
    double *spans, *scanned, *curvatures, *promises; /* a curvature of 0 marks an idle variable */
    double *point, *gradient;                        /* of the last iteration */
    double *steps, *changes;                         /* of the gradient; the newest is last */
    double *fresh;
    ew_sort_item *items, *spare;
} newton;

static void *take(ew_store *store, const ew_island_plan *plan) {
    size_t variables = plan->space->variables;
    newton *search;
    if (!EW_TAKE(store, search, 1))
        return NULL;
    double **vectors[] = {&search->spans, &search->scanned,  &search->curvatures, &search->promises,
                          &search->point, &search->gradient, &search->fresh};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        EW_TAKE(store, *vectors[i], variables);
    EW_TAKE(store, search->steps, MEMORY * variables);
    EW_TAKE(store, search->changes, MEMORY * variables);
    EW_TAKE(store, search->items, variables);
    EW_TAKE(store, search->spare, variables);
    search->now.noise = LEAST_NOISE;
    return search;
}

static double least_difference(const ew_local *local, size_t axis) {
    return 1e-11 * (fabs(local->base[axis]) + 1e-4 * ew_range(local->plan->space, axis));
}

static void ask_scan(newton *search, ew_local *local) {
    const ew_space *space = local->plan->space;
    for (size_t i = 0; i < space->variables; i++) {
        double range = ew_range(space, i), *span = &search->spans[i];
        double moved = fabs(local->base[i] - search->scanned[i]);
        *span = *span > 0 ? fmax(*span / 4, moved / 2) : FIRST_SPAN * ew_reach(local->plan, i);
        *span = fmin(fmax(*span, 1e4 * least_difference(local, i)), WIDEST_SPAN * range);
        search->scanned[i] = local->base[i];
        if (range > 0 && !ew_is_integer(space, i))
            ew_add_probe_pair(local, i, *span);
    }
    search->now.waiting = SCAN;
}

static void choose_active(newton *search, size_t variables) {
    for (uint32_t i = 0; i < variables; i++)
        search->items[i].index = i;
    ew_sort_by(search->items, search->spare, variables, search->promises, 1);
    double least = 0;
    for (size_t i = 1; variables > ALWAYS_ACTIVE && i <= LEADERS; i++)
        least += LEAST_PROMISE / LEADERS * search->promises[search->items[variables - i].index];
    search->now.active = 0;
    for (size_t i = 0; i < variables; i++) {
        size_t axis = search->items[i].index;
        if (i + ALWAYS_ACTIVE < variables && search->promises[axis] < least)
            search->curvatures[axis] = search->fresh[axis] = 0;
        search->now.active += search->curvatures[axis] > 0;
    }
}

/* A variable whose curvature is far below that of those that matter would be thrown far for a tiny
 * gain. So all get the typical one added, which is given for a range of 1. */
static double find_damping(const newton *search, const ew_space *space) {
    double total = 0, logarithms = 0;
    for (size_t i = 0; i < space->variables; i++) {
        double range = ew_range(space, i), promise = search->promises[i];
        total += promise;
        logarithms += promise > 0 ? promise * ew_log64(search->curvatures[i] * range * range) : 0;
    }
    double damping = ew_exp64(logarithms / total);
    return isfinite(damping) ? damping : 0;
}

static double stiffness(const newton *search, const ew_space *space, size_t axis) {
    double range = ew_range(space, axis);
    return search->curvatures[axis] + search->now.damping / range / range;
}

/* A promise is twice what a step to the vertex would gain, plus a share of the rise over a span,
 * which speaks for a variable that happens to lie at its own minimum. */
static void read_scan(newton *search, const ew_local *local) {
    size_t variables = local->plan->space->variables;
    for (size_t i = 0; i < variables; i++)
        search->fresh[i] = search->curvatures[i] = search->promises[i] = 0;
    for (size_t i = 0; i + 1 < local->probe_count; i += 2) {
        ew_local_parabola fit = ew_fit_parabola(local, local->probes + i);
        size_t axis = local->probes[i].axis;
        double span = search->spans[axis];
        double curvature = fmax(fabs(fit.curvature), fabs(fit.slope) / (16 * span));
        if (!(curvature > 0))
            continue;
        search->fresh[axis] = fit.slope;
        search->curvatures[axis] = curvature;
        search->promises[axis] = fit.slope / curvature * fit.slope + 0.01 * curvature * span * span;
    }
    search->now.damping = find_damping(search, local->plan->space);
    for (size_t i = 0; i < variables; i++)
        if (search->curvatures[i] > 0)
            search->promises[i] *= search->curvatures[i] / stiffness(search, local->plan->space, i);
    choose_active(search, variables);
    search->now.until_scan = ew_max(8 * variables, 24 * (size_t)search->now.active);
}

/* This difference balances the error from noise against that from curvature. */
static void ask_gradient(newton *search, ew_local *local) {
    const ew_space *space = local->plan->space;
    double noise = search->now.noise * fabs(ew_base_outcome(local).value);
    for (size_t i = 0; i < space->variables; i++) {
        if (search->curvatures[i] == 0)
            continue;
        double difference = ew_within(2 * sqrt(noise / search->curvatures[i]),
                                      least_difference(local, i), search->spans[i]);
        ew_add_probe(local, i,
                     local->base[i] + difference <= space->upper[i] ? difference : -difference);
    }
    search->now.waiting = GRADIENT;
}

/* Each probe that failed goes once more, on the other side. Returns whether any does. */
static bool retry_probes(newton *search, ew_local *local) {
    uint32_t count = local->probe_count;
    for (size_t i = 0; i < count; i++) {
        ew_local_probe probe = local->probes[i];
        if (isinf(probe.outcome.value))
            ew_add_probe(local, probe.axis, local->base[probe.axis] - probe.position);
    }
    search->now.waiting = RETRIES;
    return local->probe_count > count;
}

static void read_gradient(newton *search, const ew_local *local) {
    memset(search->fresh, 0, local->plan->space->variables * sizeof *search->fresh);
    for (const ew_local_probe *probe = local->probes; probe < local->probes + local->probe_count;
         probe++) {
        if (isinf(probe->outcome.value))
            continue;
        double offset = probe->position - local->base[probe->axis];
        double slope = (probe->outcome.value - ew_base_outcome(local).value) / offset -
                       search->curvatures[probe->axis] * offset / 2;
        search->fresh[probe->axis] = isfinite(slope) ? slope : 0;
    }
}

static void remember_pair(newton *search, const ew_local *local) {
    size_t n = local->plan->space->variables, bytes = n * sizeof(double);
    double *step = search->point, *change = search->gradient;
    for (size_t i = 0; i < n; i++) {
        step[i] = search->curvatures[i] > 0 ? local->base[i] - step[i] : 0;
        change[i] = search->fresh[i] - change[i];
    }
    if (search->now.has_gradient && local->routines->dot(step, change, n) > 0) {
        if (search->now.pairs == MEMORY) {
            memmove(search->steps, search->steps + n, --search->now.pairs * bytes);
            memmove(search->changes, search->changes + n, search->now.pairs * bytes);
        }
        memcpy(search->steps + search->now.pairs * n, step, bytes);
        memcpy(search->changes + search->now.pairs++ * n, change, bytes);
    }
    memcpy(search->point, local->base, bytes);
    memcpy(search->gradient, search->fresh, bytes);
}

/* Divides by the curvatures, and by as much more as fits the newest pair. */
static void apply_scales(const newton *search, const ew_local *local, double *direction) {
    size_t n = local->plan->space->variables, newest = (search->now.pairs - (size_t)1) * n;
    double along = 0, across = 0;
    for (size_t i = 0; search->now.pairs && i < n; i++) {
        double change = search->curvatures[i] > 0 ? search->changes[newest + i] : 0;
        along += change * search->steps[newest + i];
        across += change == 0 ? 0 : change / stiffness(search, local->plan->space, i) * change;
    }
    double gain = along > 0 && across > 0 ? along / across : 0.5;
    for (size_t i = 0; i < n; i++)
        direction[i] *=
            search->curvatures[i] > 0 ? gain / stiffness(search, local->plan->space, i) : 0;
}

static void find_direction(const newton *search, ew_local *local) {
    const ew_space *space = local->plan->space;
    const ew_routines *routines = local->routines;
    size_t n = space->variables;
    double *direction = local->direction, products[MEMORY], shares[MEMORY];
    for (size_t i = 0; i < n; i++) {
        double slope = search->fresh[i];
        bool blocked = local->base[i] == (slope > 0 ? space->lower : space->upper)[i];
        direction[i] = blocked ? 0 : -slope;
        local->places[i] = blocked || search->curvatures[i] == 0;
    }
    for (size_t k = search->now.pairs; k-- > 0;) {
        products[k] = routines->dot(search->steps + k * n, search->changes + k * n, n);
        shares[k] = -routines->dot(search->steps + k * n, direction, n) / products[k];
        routines->add_rows(direction, n, search->changes + k * n, n, &shares[k], 1);
    }
    apply_scales(search, local, direction);
    for (size_t k = 0; k < search->now.pairs; k++) {
        double rest =
            -shares[k] - routines->dot(search->changes + k * n, direction, n) / products[k];
        routines->add_rows(direction, n, search->steps + k * n, n, &rest, 1);
    }
}

/* The dearer a gradient is, the more lengths are worth trying. */
static void ask_line(newton *search, ew_local *local, double first, double ratio) {
    size_t count = ew_max(3, ew_min(EW_MOST_MOVES, search->now.active / 8));
    local->move_count = local->moves_done = 0;
    for (size_t i = 0; i < count; i++, first *= ratio)
        ew_add_move(local, first, 1);
    search->now.waiting = LINE;
    search->now.lines++;
}

static void begin_line(newton *search, ew_local *local) {
    find_direction(search, local);
    search->now.lines = 0;
    search->now.best = ew_base_outcome(local);
    search->now.best_length = 0;
    if (search->now.active < 64)
        ask_line(search, local, 2, 0.5);
    else
        ask_line(search, local, 4, M_SQRT1_2);
}

/* Returns whether the line goes on, past an end at which its best lies. */
static bool read_line(newton *search, ew_local *local) {
    tally *now = &search->now;
    double shortest = INFINITY, longest = 0;
    for (const ew_local_move *move = local->moves; move < local->moves + local->move_count;
         move++) {
        shortest = fmin(shortest, move->length);
        longest = fmax(longest, move->length);
        if (ew_is_better(move->outcome, now->best)) {
            now->best = move->outcome;
            now->best_length = move->length;
        }
    }
    if (now->lines >= MOST_LINES || (now->best_length != 0 && now->best_length != longest) ||
        (now->best_length != 0 && longest < 1))
        return false;
    double ratio = now->best_length == 0 ? 0.25 : 2;
    ask_line(search, local, ratio * (now->best_length == 0 ? shortest : longest), ratio);
    return true;
}

/* A line that finds nothing may rest on stale pairs, or on values coarser than was assumed, such
 * as those of a program that prints six digits. */
static void conclude(tally *now) {
    now->until_scan -= ew_min(now->until_scan, now->active + 1);
    if (now->best_length > 0)
        return;
    if (now->pairs == 0 && now->has_gradient)
        now->noise = now->noise < MOST_NOISE ? now->noise * 1e4 : LEAST_NOISE;
    if (now->pairs == 0 && now->has_gradient)
        now->until_scan = 0;
    now->pairs = 0;
}

static bool next(void *state, ew_local *local) {
    newton *search = state;
    tally *now = &search->now;
    switch (local->stage == 0 ? BEGIN : now->waiting) {
    case BEGIN:
        (now->until_scan && now->active ? ask_gradient : ask_scan)(search, local);
        return true;
    case SCAN:
        read_scan(search, local);
        now->has_gradient = false; /* its slopes are too smooth to pair with others */
        break;
    case GRADIENT:
    case RETRIES:
        if (now->waiting == GRADIENT && retry_probes(search, local))
            return true;
        read_gradient(search, local);
        remember_pair(search, local);
        now->has_gradient = true;
        break;
    default:
        if (read_line(search, local))
            return true;
        conclude(now);
        return false;
    }
    if (now->active)
        begin_line(search, local);
    return now->active;
}

static void transfer(void *state, const ew_space *space, ew_record *record) {
    newton *search = state;
    size_t n = space->variables;
    EW_RECORD_VALUE(record, search->now);
    record->failed |= search->now.pairs > MEMORY;
    double *vectors[] = {search->spans, search->scanned, search->curvatures, search->point,
                         search->gradient};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        EW_RECORD_ARRAY(record, vectors[i], n);
    EW_RECORD_ARRAY(record, search->steps, search->now.pairs * n);
    EW_RECORD_ARRAY(record, search->changes, search->now.pairs * n);
}

const ew_local_search ew_newton_search = {take, next, transfer};
