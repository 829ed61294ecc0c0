#include "select/screen/tuning.h"

#include <stdlib.h>

#include "select/maths/logarithm.h"
#include "select/screen/elimination.h"
#include "select/screen/evidence.h"
#include "select/screen/greedy.h"

enum { PENALTY_COUNT = 5, USUAL_SIZE = 20, FEW_ROWS = 400 };
/* Under the default penalty, correlated features share a weight. It is 1 for a max_features of 40
 * or more, and rises to 4 at 10, since a feature chosen by chance costs a small panel more. Spectra
 * need the weaker penalties, because their features matter as differences. */
static const float PLACES_AT_PENALTY_1 = 40, PENALTY_STEP = 17;
/* The path on all rows counts as this many of the folds' paths on the shortlist. */
static const float WHOLE_PATH_WEIGHT = 4;
/* Of an item, however sure it is. Where one item explains all, the errors are mere rounding. */
static const double LEAST_GAIN = 1e-5;
static const float LIKELY_Q_VALUE = 0.5F;

/* How the paths did on a row while it was left out, summed over the inner folds. */
typedef struct tally {
    float along, squares; /* products of the prediction with the target, and with itself */
    float misses;
} tally;

typedef struct tuner {
    const ew_scope *scope;
    ew_split *split;
    ew_greedy_plan plan;
    ew_item_design design;
    ew_coded_target target;
    ew_row_list rows;
    uint32_t folds, length; /* of a path */
    size_t *sizes, size_count;
    float penalties[PENALTY_COUNT];
    bool dropped[PENALTY_COUNT];
    uint32_t *paths;    /* [(penalty * (folds + 1) + fold) * length + step]: places in the design */
    tally *tallies;     /* [(penalty * size_count + size) * rows + row] */
    float *left_out;    /* by row, how often */
    float *errors;      /* scratch: two lists of a float a row */
    uint32_t supported; /* how long the path on all rows stays with items that have evidence */
    uint32_t *ranks;    /* of the candidates, by backward elimination */
    ew_arena memory;
} tuner;

typedef struct setting {
    size_t penalty, size; /* places in their lists */
} setting;

static uint32_t *path_at(const tuner *work, size_t penalty, size_t fold) {
    return work->paths + (penalty * (work->folds + 1) + fold) * work->length;
}

static tally *tallies_at(const tuner *work, setting own) {
    return work->tallies + (own.penalty * work->size_count + own.size) * work->rows.count;
}

static void add_tallies(const tuner *work, const ew_greedy *greedy, tally *tallies) {
    const ew_coded_target *target = &work->target;
    for (size_t i = 0; i < greedy->plan.tests.count; i++) {
        uint32_t row = greedy->plan.tests.rows[i];
        float most = -INFINITY, of_winner = 0;
        for (size_t output = 0; output < target->outputs; output++) {
            float predicted = ew_column_at(greedy->predicted, output)[i];
            float truth = target->values[output * target->width + row];
            tallies[row].along += predicted * truth;
            tallies[row].squares += predicted * predicted;
            of_winner = target->outputs == 1 ? predicted * truth
                        : predicted > most   ? truth
                                             : of_winner;
            most = predicted > most ? predicted : most;
        }
        tallies[row].misses += of_winner > 0 ? 0.0F : 1.0F;
    }
}

/* An item has evidence if it gains more than the best of so many would by luck, or has it alone. */
static bool has_evidence(const tuner *work, const ew_greedy *greedy, uint32_t place, float before) {
    const ew_screen *screen = &work->split->screen;
    double freedom = fmax(1, work->target.outputs - 1), tail = ew_logarithm(screen->useful + 1.0);
    double luck = freedom == 1 ? 2 * tail : 1 + 2 * (sqrt(freedom * tail) + tail / 2) / freedom;
    return screen->q_values[screen->ranking[place]] < EW_SUPPORTING_Q_VALUE ||
           (before - greedy->loss) * greedy->rows * (1 + greedy->penalty) > luck * before;
}

static bool follow_path(tuner *work, ew_greedy *greedy, size_t penalty, uint32_t fold) {
    uint32_t *path = path_at(work, penalty, fold);
    ew_greedy_start(greedy, work->penalties[penalty]);
    for (size_t size = 0; size < work->size_count; size++) {
        for (int32_t best; greedy->size < work->sizes[size] &&
                           (best = ew_greedy_best(greedy)) != EW_NO_CANDIDATE;) {
            float before = greedy->loss;
            uint32_t place = path[greedy->size] = greedy->places[best];
            if (!ew_greedy_add(greedy, (uint32_t)best))
                return false;
            if (fold == work->folds && work->supported + 1 == greedy->size)
                work->supported += has_evidence(work, greedy, place, before);
        }
        add_tallies(work, greedy, tallies_at(work, (setting){penalty, size}));
    }
    return true;
}

/* Turns ascending rows into their places among all of them. */
static void find_places(ew_row_list all, ew_row_list some) {
    for (uint32_t i = 0, place = 0; i < some.count; some.rows[i++] = place)
        while (all.rows[place] != some.rows[i])
            place++;
}

/* The fold after the last is all rows. */
static bool run_fold(tuner *work, uint32_t fold) {
    ew_arena memory = {0};
    ew_greedy greedy = {0};
    ew_greedy_plan plan = work->plan;
    bool done = ew_split_inner_fold(work->scope, work->split, work->rows, fold, &memory,
                                    &plan.training, &plan.tests);
    if (done) {
        find_places(work->rows, plan.training);
        find_places(work->rows, plan.tests);
        for (uint32_t i = 0; i < plan.tests.count; i++)
            work->left_out[plan.tests.rows[i]]++;
        done = ew_greedy_init(&greedy, &plan);
    }
    for (size_t penalty = 0; done && penalty < PENALTY_COUNT; penalty++)
        done = work->dropped[penalty] || follow_path(work, &greedy, penalty, fold);
    ew_greedy_free(&greedy);
    ew_arena_free(&memory);
    return done;
}

/* Each row's squared error, less that of predicting nothing. The predictions are first multiplied
 * by the factor that suits them best, since the model undoes the shrinking of the penalty. */
static double find_errors(const tuner *work, setting own, float *errors) {
    const tally *tallies = tallies_at(work, own);
    double along = 0, squares = 1e-30;
    for (size_t row = 0; row < work->rows.count; row++) {
        errors[row] = 1 / fmaxf(1, work->left_out[row]);
        along += (double)work->target.weights[row] * errors[row] * tallies[row].along;
        squares += (double)work->target.weights[row] * errors[row] * tallies[row].squares;
    }
    float factor = (float)fmax(0, along / squares);
    for (size_t row = 0; row < work->rows.count; row++)
        errors[row] *= factor * (factor * tallies[row].squares - 2 * tallies[row].along);
    return -factor * along;
}

/* The fall in error from one setting to another, less that many standard errors. */
static double gain_of(const tuner *work, setting from, setting to, double standard_errors) {
    float *before = work->errors, *after = before + work->rows.count;
    find_errors(work, from, before);
    find_errors(work, to, after);
    ew_mean gain = ew_mean_of(before, after, work->target.weights, work->rows.count);
    return gain.value - standard_errors * sqrt(gain.variance);
}

/* Only penalties that have done better than the usual one so far are worth the further folds. */
static void drop_penalties(tuner *work) {
    double least[PENALTY_COUNT] = {0};
    for (size_t penalty = 0; penalty < PENALTY_COUNT; penalty++) {
        for (size_t size = 0; size < work->size_count; size++)
            least[penalty] =
                fmin(least[penalty], find_errors(work, (setting){penalty, size}, work->errors));
        work->dropped[penalty] = penalty > 0 && least[penalty] >= least[0];
    }
}

static size_t usual_size(const tuner *work) {
    size_t own = work->scope->problem->target->ridge_size;
    return work->scope->options->keep_count + (own ? own : USUAL_SIZE);
}

static size_t size_from(const tuner *work, size_t least) {
    size_t size = 0;
    while (size + 1 < work->size_count && work->sizes[size] < least)
        size++;
    return size;
}

static setting choose_setting(const tuner *work, setting usual) {
    setting best = usual;
    double most = -LEAST_GAIN * (double)work->sizes[usual.size];
    for (setting own = {0}; own.penalty < PENALTY_COUNT; own.penalty++) {
        for (own.size = 0; !work->dropped[own.penalty] && own.size < work->size_count; own.size++) {
            double gain = gain_of(work, usual, own, EW_CLEAR_GAIN);
            double merit = gain - LEAST_GAIN * (double)work->sizes[own.size];
            if (gain > 0 && merit > most) {
                best = own;
                most = merit;
            }
        }
    }
    return best;
}

/* Where a few items have evidence and the rest have none, the rest must earn their place. */
static setting trim_setting(const tuner *work, setting chosen) {
    setting trimmed = {chosen.penalty, size_from(work, work->supported)};
    bool any = work->supported > work->scope->options->keep_count;
    return any && chosen.penalty == 0 && trimmed.size < chosen.size &&
                   gain_of(work, trimmed, chosen, 0.5) <= 0
               ? trimmed
               : chosen;
}

/* The inner folds of a small table find fewer features than all its rows do. Where few items are
 * likely to be real, the size is at least their count, unless a smaller one is clearly better. */
static setting widen_setting(const tuner *work, setting chosen) {
    const ew_screen *screen = &work->split->screen;
    if (work->rows.count > FEW_ROWS)
        return chosen;
    size_t count = 0, most = usual_size(work);
    while (count < screen->useful && count <= most &&
           screen->q_values[screen->ranking[count]] < LIKELY_Q_VALUE)
        count++;
    setting wider = {0, size_from(work, count)};
    return count <= most && chosen.penalty == 0 && chosen.size < wider.size &&
                   gain_of(work, wider, chosen, EW_CLEAR_GAIN) <= 0
               ? wider
               : chosen;
}

static double find_error(const tuner *work, setting chosen) {
    bool classes = ew_has_classes(work->scope->problem);
    find_errors(work, chosen, work->errors);
    for (size_t row = 0; row < work->rows.count; row++)
        work->errors[row] =
            classes ? tallies_at(work, chosen)[row].misses / fmaxf(1, work->left_out[row])
                    : work->errors[row] + work->target.values[row] * work->target.values[row];
    return ew_mean_of(work->errors, NULL, work->target.weights, work->rows.count).value;
}

/* Items rank by how often and how early the paths took them, and as much by backward elimination,
 * which sees those that show little alone. */
static bool publish(tuner *work, setting chosen) {
    ew_split *split = work->split;
    uint32_t size = (uint32_t)work->sizes[chosen.size], count = split->candidates;
    uint32_t *paths =
        ew_arena_allocate(&split->memory, (work->folds + 1) * (size_t)size, sizeof *paths);
    float *merits = ew_floats(&work->memory, count);
    if (!paths || !merits)
        return false;
    split->tuning = (ew_tuning){EW_FITNESS_RIDGE, size, work->penalties[chosen.penalty],
                                work->folds + 1, paths};
    for (uint32_t fold = 0; fold <= work->folds; fold++) {
        const uint32_t *path = path_at(work, chosen.penalty, fold);
        for (uint32_t step = 0; step < size; step++)
            *paths++ = path[step] < count ? split->screen.ranking[path[step]] : UINT32_MAX;
        for (uint32_t step = 0; step < ew_min(work->length, 2 * (size_t)size) && path[step] < count;
             step++)
            merits[path[step]] += (fold == work->folds && step < size ? WHOLE_PATH_WEIGHT : 1.0F) /
                                  (float)(size + 2 * step);
    }
    for (uint32_t i = 0; i < count; i++)
        merits[i] += (float)work->folds / (float)(size + 2 * (work->ranks[i] - 1));
    for (size_t i = 0; i < work->scope->options->keep_count; i++)
        merits[i] = INFINITY;
    return ew_order_candidates(split, merits);
}

static bool start(tuner *work) {
    const ew_kernels *kernels = ew_split_kernels(work->split);
    const ew_problem *problem = work->scope->problem;
    const ew_select_options *options = work->scope->options;
    const ew_screen *screen = &work->split->screen;
    ew_arena *memory = &work->memory;
    work->folds = ew_inner_fold_count(work->split);
    work->penalties[0] =
        fmaxf(fmaxf(1, problem->target->ridge_penalty),
              PLACES_AT_PENALTY_1 / (float)ew_free_places(options, options->max_features));
    for (size_t i = 1; i < PENALTY_COUNT; i++)
        work->penalties[i] = work->penalties[i - 1] / PENALTY_STEP;
    work->length = options->max_features;
    work->size_count = ew_list_sizes(options, NULL);
    work->plan = (ew_greedy_plan){kernels,         problem,       options, &work->design,
                                  screen->ranking, &work->target, {0},     {0}};
    if (!ew_split_tuning_rows(work->scope, work->split, &work->rows))
        return false;
    size_t rows = work->rows.count,
           steps = (size_t)work->length * PENALTY_COUNT * (work->folds + 1);
    work->sizes = ew_arena_allocate(memory, work->size_count, sizeof *work->sizes);
    work->paths = ew_arena_allocate(memory, steps, sizeof *work->paths);
    work->tallies =
        ew_arena_allocate(memory, PENALTY_COUNT * work->size_count * rows, sizeof(tally));
    work->left_out = ew_floats(memory, rows);
    work->errors = ew_floats(memory, 2 * rows);
    if (!work->sizes || !work->paths || !work->tallies || !work->left_out || !work->errors)
        return false;
    ew_list_sizes(options, work->sizes);
    memset(work->paths, 0xff, steps * sizeof *work->paths);
    work->ranks = ew_arena_allocate(memory, work->split->candidates, sizeof *work->ranks);
    return work->ranks && problem->target->code(problem, work->rows, memory, &work->target) &&
           ew_design_of_items(problem, &screen->scaler, screen->ranking, work->split->candidates,
                              work->rows, memory, &work->design);
}

typedef struct fold_round {
    tuner *work;
    uint32_t first;
} fold_round;

static bool run_fold_of_round(void *context, size_t index, ew_workspace *workspace) {
    (void)workspace;
    const fold_round *round = context;
    return run_fold(round->work, round->first + (uint32_t)index);
}

/* The folds of a round leave out different rows, so their tallies never meet. */
static bool run(tuner *work, double *error) {
    for (fold_round round = {work, 0}; round.first < work->folds; round.first += EW_INNER_PARTS) {
        if (!ew_run_each(work->scope->runtime, run_fold_of_round, &round, EW_INNER_PARTS))
            return false;
        if (round.first == 0)
            drop_penalties(work);
    }
    size_t usual = ew_min(work->split->candidates, usual_size(work));
    setting chosen = choose_setting(work, (setting){0, size_from(work, usual)});
    for (size_t penalty = 0; penalty < PENALTY_COUNT; penalty++)
        work->dropped[penalty] = penalty != chosen.penalty;
    if (!run_fold(work, work->folds))
        return false;
    /* The caller's scorer is to choose among all sizes. */
    chosen = work->scope->options->scorer ? (setting){chosen.penalty, work->size_count - 1}
                                          : widen_setting(work, trim_setting(work, chosen));
    *error = find_error(work, chosen);
    return ew_eliminate_from(work->scope, work->split,
                             (ew_feature_list){work->plan.items, work->split->candidates},
                             work->rows, &work->design, work->ranks) &&
           publish(work, chosen);
}

bool ew_tune_search(const ew_scope *scope, ew_split *split, double *error) {
    tuner work = {.scope = scope, .split = split};
    bool done = start(&work) && run(&work, error);
    free(work.rows.rows);
    ew_arena_free(&work.memory);
    return done;
}
