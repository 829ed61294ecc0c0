/* Follows glmnet's path of 100 penalties down to a thousandth of the first. Each is solved on the
 * items that can matter, by accelerated proximal gradient steps with restarts. */
#include "select/validate/lasso.h"

#include <float.h>

#include "select/models/response.h"
#include "select/screen/univariate.h"

enum { PENALTIES = 100, MOST_STEPS = 200, MOST_WIDENINGS = 4, MOST_HALVINGS = 60 };
static const double PENALTY_RATIO = 0.93260334688322, TOLERANCE = 2e-3;

typedef struct path {
    const ew_item_design *design;
    uint32_t kept;
    ew_response response;
    float *coefficients, *gradient; /* of the whole design */
    float *scores, *residuals;
    bool *working;
    float *merits;
    uint32_t *ranking;
    double penalty, stiffness; /* a step is the gradient over the stiffness */
} path;

/* The working items' columns, copied side by side. */
typedef struct subproblem {
    ew_columns columns;
    size_t size;
    float *now, *ahead, *next, *gradient;
    float *ahead_scores, *next_scores, *ahead_residuals;
} subproblem;

static size_t item_floats(const path *work, uint32_t item) {
    return (size_t)(work->design->first[item + 1] - work->design->first[item]) *
           work->response.outputs;
}

static double norm(const float *values, size_t count) {
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (double)values[i] * values[i];
    return count == 1 ? fabsf(*values) : sqrt(squares);
}

static double item_norm(const path *work, const float *values, uint32_t item) {
    return norm(values + (size_t)work->design->first[item] * work->response.outputs,
                item_floats(work, item));
}

/* The penalty at which an item that is out would enter. */
static double pull(const path *work, uint32_t item) {
    return item_norm(work, work->gradient, item) / work->design->roots[item];
}

/* A gradient step from `ahead`, shrunk item by item. Returns its squared length. */
static double step_ahead(const path *work, const subproblem *sub) {
    float rate = (float)(1 / work->stiffness);
    for (size_t i = 0; i < sub->size; i++)
        sub->next[i] = sub->ahead[i] - rate * sub->gradient[i];
    float *own = sub->next + work->response.outputs;
    for (uint32_t i = 0; work->ranking[i] != UINT32_MAX; i++) {
        uint32_t item = work->ranking[i];
        size_t count = item_floats(work, item);
        double cut = item < work->kept ? 0 : work->penalty * work->design->roots[item] * rate;
        double length = norm(own, count);
        float factor = length > cut ? (float)(1 - cut / length) : 0;
        for (size_t k = 0; k < count; k++)
            *own++ *= factor;
    }
    double squares = 0;
    for (size_t i = 0; i < sub->size; i++)
        squares += (double)(sub->next[i] - sub->ahead[i]) * (sub->next[i] - sub->ahead[i]);
    return squares;
}

/* Stiffens until the slope changes along the step by no more than was assumed. */
static double take_step(path *work, const subproblem *sub) {
    const ew_response *response = &work->response;
    size_t size = ew_response_size(response);
    ew_find_residuals(response, sub->ahead_scores, sub->ahead_residuals);
    ew_find_gradient(response, sub->columns, sub->ahead_residuals, sub->gradient);
    work->stiffness = fmax(1e-3, 0.9 * work->stiffness);
    for (int halving = 0;; halving++, work->stiffness *= 2) {
        double squares = step_ahead(work, sub);
        ew_find_scores(response->kernels, sub->columns, sub->next, response->outputs,
                       sub->next_scores);
        ew_find_residuals(response, sub->next_scores, work->residuals);
        float *change = sub->gradient + ew_round_up(sub->size, EW_TILE), *moved = change + size;
        for (size_t i = 0; i < size; i++) {
            change[i] = work->residuals[i] - sub->ahead_residuals[i];
            moved[i] = sub->next_scores[i] - sub->ahead_scores[i];
        }
        if (squares < 1e-14 || halving == MOST_HALVINGS ||
            ew_dot(response->kernels, change, moved, size) <= work->stiffness * squares)
            return squares;
    }
}

static void advance(float *now, float *ahead, const float *next, float momentum, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ahead[i] = next[i] + momentum * (next[i] - now[i]);
        now[i] = next[i];
    }
}

static void iterate(path *work, const subproblem *sub, double accuracy) {
    size_t size = ew_response_size(&work->response);
    memcpy(sub->ahead, sub->now, sub->size * sizeof(float));
    memcpy(sub->ahead_scores, work->scores, size * sizeof(float));
    for (int step = 0, run = 0; step < MOST_STEPS; step++, run++) {
        double length = sqrt(take_step(work, sub)), against = 0;
        for (size_t i = 0; i < sub->size; i++)
            against += (double)(sub->ahead[i] - sub->next[i]) * (sub->next[i] - sub->now[i]);
        run = against > 0 ? 0 : run;
        float momentum = (float)run / (float)(run + 3);
        advance(sub->now, sub->ahead, sub->next, momentum, sub->size);
        advance(work->scores, sub->ahead_scores, sub->next_scores, momentum, size);
        if (length * work->stiffness <= accuracy)
            return;
    }
}

/* Copies the working items' coefficients out of the whole, or back. */
static void exchange(const path *work, float *own, bool back) {
    size_t outputs = work->response.outputs;
    memcpy(back ? work->coefficients : own, back ? own : work->coefficients, outputs * sizeof *own);
    own += outputs;
    for (const uint32_t *item = work->ranking; *item != UINT32_MAX; item++) {
        float *whole = work->coefficients + work->design->first[*item] * outputs;
        memcpy(back ? whole : own, back ? own : whole, item_floats(work, *item) * sizeof *own);
        own += item_floats(work, *item);
    }
}

/* The first from `item` on, or the count of items. */
static uint32_t next_working(const path *work, uint32_t item) {
    const bool *found = memchr(work->working + item, true, work->design->count - item);
    return found ? (uint32_t)(found - work->working) : work->design->count;
}

/* Lists the working items in `ranking`, up to UINT32_MAX, and copies their columns. */
static ew_columns gather(const path *work, ew_arena *memory) {
    const ew_item_design *design = work->design;
    ew_columns columns = design->columns;
    uint32_t *next = work->ranking;
    columns.count = 1;
    for (uint32_t item = next_working(work, 0); item < design->count;
         item = next_working(work, item + 1)) {
        *next++ = item;
        columns.count += design->first[item + 1] - design->first[item];
    }
    *next = UINT32_MAX;
    size_t stride = columns.stride;
    float *values = ew_floats(memory, columns.count * stride);
    columns.values = values;
    if (!values)
        return columns;
    values = mempcpy(values, design->columns.values, stride * sizeof *values);
    for (const uint32_t *item = work->ranking; item < next; item++)
        values =
            mempcpy(values, design->columns.values + design->first[*item] * stride,
                    (design->first[*item + 1] - design->first[*item]) * stride * sizeof *values);
    return columns;
}

/* Solves for the working items, and then finds the gradient of all. */
static bool solve(path *work, double accuracy) {
    ew_arena memory = {0};
    subproblem sub = {.columns = gather(work, &memory)};
    sub.size = (size_t)sub.columns.count * work->response.outputs;
    size_t own = ew_round_up(sub.size, EW_TILE), scores = ew_response_size(&work->response);
    float *room = sub.columns.values ? ew_floats(&memory, 4 * own + 5 * scores) : NULL;
    if (room) {
        sub.ahead_scores = room;
        sub.next_scores = room + scores;
        sub.ahead_residuals = room + 2 * scores;
        sub.now = room + 3 * scores;
        sub.ahead = sub.now + own;
        sub.next = sub.ahead + own;
        sub.gradient = sub.next + own; /* room for two more sets of scores follows */
        exchange(work, sub.now, false);
        iterate(work, &sub, accuracy);
        exchange(work, sub.now, true);
        ew_find_gradient(&work->response, work->design->columns, work->residuals, work->gradient);
    }
    ew_arena_free(&memory);
    return room != NULL;
}

/* Adds the items that would enter. Returns whether there was one. */
static bool widen(const path *work) {
    bool any = false;
    /* Where each item has one coefficient, its pull is that slope's size. */
    bool single =
        work->response.outputs == 1 && work->design->columns.count == work->design->count + 1;
    for (uint32_t item = work->kept; item < work->design->count; item++)
        if ((single ? fabsf(work->gradient[item + 1]) : pull(work, item)) > work->penalty &&
            !work->working[item])
            any = work->working[item] = true;
    return any;
}

/* Keeps the items that are in, notes their sizes as merits, and returns how many there are. */
static uint32_t narrow(const path *work) {
    uint32_t count = 0;
    for (uint32_t item = next_working(work, 0); item < work->design->count;
         item = next_working(work, item + 1)) {
        work->merits[item] =
            item < work->kept ? FLT_MAX : (float)item_norm(work, work->coefficients, item);
        count += work->working[item] = work->merits[item] > 0;
    }
    return count;
}

/* Fills the stops that the path has passed, or at its end all. Sets *open if any is left. */
static bool visit_stops(const path *work, bool last, ew_lasso_stop *stops, size_t count,
                        bool *open) {
    uint32_t entered = narrow(work), found = (uint32_t)ew_max(1, entered);
    bool ranked = false;
    *open = false;
    for (ew_lasso_stop *stop = stops; stop < stops + count; stop++) {
        if (stop->count)
            continue;
        if (entered <= stop->size && entered < work->design->count && !last) {
            *open = true;
            continue;
        }
        if (!ranked && !ew_rank_by_merit(work->merits, work->design->count, found, work->ranking))
            return false;
        ranked = true;
        stop->count = (uint32_t)ew_min(found, stop->size);
        memcpy(stop->places, work->ranking, stop->count * sizeof *stop->places);
    }
    return true;
}

static bool follow(path *work, ew_lasso_stop *stops, size_t stop_count) {
    for (uint32_t item = 0; item < work->kept; item++)
        work->working[item] = true;
    if (!solve(work, 1e-5 * work->response.width))
        return false;
    for (uint32_t item = work->kept; item < work->design->count; item++)
        work->penalty = fmax(work->penalty, pull(work, item));
    bool open = true;
    for (int step = 1; open; step++) {
        work->penalty *= PENALTY_RATIO;
        widen(work);
        int widenings = 0;
        do {
            if (!solve(work, TOLERANCE * work->penalty))
                return false;
        } while (++widenings < MOST_WIDENINGS && widen(work));
        if (!visit_stops(work, step + 1 == PENALTIES || !(work->penalty > 0), stops, stop_count,
                         &open))
            return false;
    }
    return true;
}

bool ew_lasso(const ew_kernels *kernels, const ew_item_design *design, uint32_t kept,
              const ew_training_set *training_set, ew_lasso_stop *stops, size_t stop_count) {
    ew_arena memory = {0};
    size_t outputs = ew_outputs_for(training_set->classes), size = design->columns.count * outputs;
    path work = {.design = design,
                 .kept = kept,
                 .coefficients = ew_floats(&memory, size),
                 .gradient = ew_floats(&memory, size),
                 .scores = ew_floats(&memory, outputs * design->columns.width),
                 .residuals = ew_floats(&memory, outputs * design->columns.width),
                 .working = ew_arena_allocate(&memory, design->count, sizeof(bool)),
                 .merits = ew_floats(&memory, design->count),
                 .ranking = ew_arena_allocate(&memory, (size_t)design->count + 1, sizeof(uint32_t)),
                 .stiffness = training_set->rows.count};
    bool done = work.coefficients && work.gradient && work.scores && work.residuals &&
                work.working && work.merits && work.ranking &&
                ew_response_init(&work.response, kernels, training_set, &memory) &&
                follow(&work, stops, stop_count);
    ew_arena_free(&memory);
    return done;
}
