#include "select/models/discriminant.h"

#include "select/maths/logarithm.h"
#include "select/models/descent.h"
#include "select/models/normal_scores.h"

enum { MOST_PROTOTYPES = 1024, VOTERS = 12, MOST_STEPS = 100, ABSENT_SCORE = -1000 };
/* The share of the vote that a class is credited with anyway. */
static const float LEAST_SHARE = 0.02F;

/* Subtracts from each row the mean of its class, and writes means[dimension * classes + class].
 * `members` has a column of 0 and 1 for each class. Returns the mean variance that is left. */
static double centre_classes(const ew_fit *fit, ew_columns columns, ew_columns members,
                             float *means) {
    const ew_training_set *training = fit->training;
    double squares = 0;
    for (size_t row = 0; row < training->rows.count; row++)
        ew_column_at(members, (size_t)training->targets[row])[row] = 1;
    for (size_t d = 0; d < columns.count; d++, means += training->classes) {
        float *column = ew_column_at(columns, d), shifts[EW_MAX_REPORTED_CLASSES];
        fit->kernels->dots(column, members, means, 1);
        for (size_t class = 0; class < training->classes; class ++)
            shifts[class] = -(means[class] /= (float)ew_max(1, training->class_sizes[class]));
        fit->kernels->combine(members, (ew_weights){shifts, 1, 1, 0}, column);
        squares += ew_dot(fit->kernels, column, column, columns.width);
    }
    return squares / training->rows.count / (double)fit->designs.dimensions;
}

/* The boundary between two classes lies halfway between their means. */
static void set_intercepts(const ew_fit *fit, const float *means, float *coefficients) {
    const uint32_t *sizes = fit->training->class_sizes;
    size_t classes = fit->training->classes, outputs = ew_outputs_for((uint32_t)classes);
    ew_columns design = fit->designs.training;
    for (size_t output = 0; output < outputs; output++) {
        double sum = 0;
        for (size_t d = 1; d < design.count; d++) {
            const float *own = means + (d - 1) * classes;
            coefficients[d * outputs + output] *= fit->settings.linear_weight;
            sum -= coefficients[d * outputs + output] *
                   (outputs == 1 ? own[0] + own[1] : own[output]) / 2;
        }
        if (outputs == 1 ? !sizes[0] || !sizes[1] : !sizes[output])
            sum = outputs == 1 && sizes[1] ? -ABSENT_SCORE : ABSENT_SCORE;
        coefficients[output] = (float)(sum / design.values[0]);
    }
}

/* Solves (covariance + penalty) coefficients = means, as a least-squares problem with a pull. */
static bool fit_lda(const ew_fit *fit, float *coefficients, ew_arena *memory) {
    const ew_training_set *training = fit->training;
    ew_columns columns = ew_points_of(fit->designs.training, 0).columns;
    size_t classes = training->classes, outputs = ew_outputs_for(training->classes);
    size_t size = columns.count * outputs;
    double rows = training->rows.count;
    float *means = ew_floats(memory, columns.count * classes);
    ew_columns members = ew_columns_new(classes, columns.width, memory);
    float *pull = ew_floats(memory, size), *solution = ew_floats(memory, size);
    ew_response none = {.kernels = fit->kernels,
                        .loss = &ew_squared_error,
                        .outputs = (uint32_t)outputs,
                        .width = columns.width,
                        .targets = ew_floats(memory, outputs * columns.width),
                        .weights = ew_floats(memory, columns.width)};
    if (!means || !members.values || !pull || !solution || !none.targets || !none.weights)
        return false;
    double variance = centre_classes(fit, columns, members, means) + 1e-3;
    for (size_t row = 0; row < training->rows.count; row++)
        none.weights[row] = 1;
    for (size_t i = 0; i < size; i++)
        pull[i] = (float)(rows * (outputs == 1 ? means[2 * i + 1] - means[2 * i] : means[i]));
    ew_descent_plan plan = {.penalty = rows * variance * fit->settings.penalty,
                            .steps = MOST_STEPS,
                            .tolerance = 1e-6 * rows,
                            .pull = pull,
                            .preconditioned = true};
    if (!ew_descend(columns, &none, plan, solution))
        return false;
    memcpy(coefficients + outputs, solution, size * sizeof *solution);
    set_intercepts(fit, means, coefficients);
    return true;
}

static bool count_prototypes(ew_discriminant *model, ew_arena *arena) {
    uint32_t *counts = ew_arena_allocate(arena, model->linear.classes, sizeof *counts);
    for (uint32_t i = 0; counts && i < model->prototypes.points.count; i++)
        counts[model->prototypes.classes[i]]++;
    model->prototype_counts = counts;
    return counts != NULL;
}

bool ew_discriminant_fit(void *state, const ew_fit *fit, ew_arena *arena) {
    ew_discriminant *model = state;
    uint32_t classes = model->linear.classes = fit->training->classes;
    ew_points rows = ew_points_of(fit->designs.training, fit->training->rows.count);
    if (fit->settings.normal_scores && !fit->designs.condensed) {
        if (!(model->ramps = ew_fit_normal_scores(fit->kernels, rows, arena)))
            return false;
        ew_apply_normal_scores(fit->kernels, model->ramps, rows);
    }
    model->vote_weight = fit->settings.local_weight;
    if (model->vote_weight > 0 && !(ew_make_prototypes(&model->prototypes, fit->kernels, rows,
                                                       fit->training, MOST_PROTOTYPES, arena) &&
                                    count_prototypes(model, arena)))
        return false;
    if (classes > EW_MAX_REPORTED_CLASSES)
        return true;
    ew_arena memory = {0};
    model->linear.coefficients =
        ew_floats(arena, (size_t)fit->designs.training.count * ew_outputs_for(classes));
    bool done = model->linear.coefficients && fit_lda(fit, model->linear.coefficients, &memory);
    ew_arena_free(&memory);
    return done;
}

typedef struct prototype_vote {
    const ew_discriminant *model;
    float by_rank[VOTERS];
    ew_columns odds; /* of each class; or, without values, only the winner is wanted: */
    double *winners;
} prototype_vote;

/* Each class has as many votes in all, unless it has only one prototype. */
static void count_votes(const void *context, size_t row, const ew_nearest *nearest) {
    const prototype_vote *work = context;
    const ew_discriminant *model = work->model;
    uint32_t classes[VOTERS], count = 0;
    float votes[VOTERS] = {0}, total = 0, most = 0;
    for (size_t rank = 0; rank < VOTERS && nearest->targets[rank] < INFINITY; rank++) {
        uint32_t class = model->prototypes.classes[(size_t)nearest->targets[rank]], place = 0;
        for (classes[count] = class; classes[place] != class;)
            place++;
        count += place == count;
        float vote = work->by_rank[rank] / (float)ew_max(2, model->prototype_counts[class]);
        votes[place] += vote;
        total += vote;
    }
    for (uint32_t place = 0; place < count; place++) {
        if (work->odds.values)
            ew_column_at(work->odds, classes[place])[row] =
                ew_rough_logarithm(1 + votes[place] / total / LEAST_SHARE);
        else if (votes[place] > most)
            work->winners[row] = classes[place];
        most = votes[place] > most ? votes[place] : most;
    }
}

/* A vote falls with its rank, and faster where prototypes are few. */
static bool hold_vote(prototype_vote *work, const ew_kernels *kernels, ew_points rows) {
    ew_points prototypes = work->model->prototypes.points;
    float reach = ew_clamp(sqrtf((float)prototypes.count) / 4, 0.5F, 3);
    for (int rank = 0; rank < VOTERS; rank++)
        work->by_rank[rank] = ew_exp((float)-rank / reach);
    return prototypes.count == 0 ||
           ew_find_nearest(kernels, prototypes, rows, VOTERS, count_votes, work);
}

bool ew_discriminant_parts(const ew_discriminant *model, const ew_kernels *kernels,
                           ew_columns design, uint32_t rows, ew_arena *arena, ew_columns *linear,
                           ew_columns *vote) {
    if (model->ramps)
        ew_apply_normal_scores(kernels, model->ramps, ew_points_of(design, rows));
    *linear = ew_linear_scores(&model->linear, kernels, design, arena);
    *vote = ew_columns_new(linear->count, design.width, arena);
    return linear->values && vote->values &&
           hold_vote(&(prototype_vote){.model = model, .odds = *vote}, kernels,
                     ew_points_of(design, rows));
}

bool ew_discriminant_predict(const void *state, const ew_kernels *kernels, ew_columns design,
                             uint32_t rows, ew_row_predictions predicted) {
    const ew_discriminant *model = state;
    if (!model->linear.coefficients)
        return hold_vote(&(prototype_vote){.model = model, .winners = predicted.values}, kernels,
                         ew_points_of(design, rows));
    ew_arena memory = {0};
    ew_columns scores, vote;
    bool done = ew_discriminant_parts(model, kernels, design, rows, &memory, &scores, &vote);
    for (size_t i = 0; done && i < (size_t)scores.count * scores.stride; i++)
        scores.values[i] += model->vote_weight * vote.values[i];
    if (done)
        ew_linear_conclude(&model->linear, kernels, scores, rows, predicted);
    ew_arena_free(&memory);
    return done;
}

void ew_discriminant_transfer(void *state, ew_model_shape shape, ew_record *record,
                              ew_arena *arena) {
    ew_discriminant *model = state;
    ew_prototypes *prototypes = &model->prototypes;
    uint32_t has_ramps = model->ramps != NULL;
    ew_record_bounded(record, &has_ramps, 1);
    if (has_ramps)
        model->ramps =
            ew_transfer_array(record, arena, model->ramps, shape.columns - 1, sizeof(ew_ramps));
    model->linear.classes = shape.classes;
    if (shape.classes <= EW_MAX_REPORTED_CLASSES)
        ew_linear_model_type.transfer(&model->linear, shape, record, arena);
    EW_RECORD_VALUE(record, model->vote_weight);
    ew_record_bounded(record, &prototypes->points.count, 1 << 24);
    uint32_t count = prototypes->points.count;
    ew_transfer_columns(record, arena, &prototypes->points.columns, shape.columns - 1, count);
    prototypes->classes =
        ew_transfer_array(record, arena, prototypes->classes, count, sizeof(uint32_t));
    for (uint32_t i = 0; !record->failed && i < count; i++)
        record->failed = prototypes->classes[i] >= shape.classes;
    if (record->reading && !record->failed)
        record->failed = !count_prototypes(model, arena);
}
