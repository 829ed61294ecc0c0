#include "select/models/response.h"

static bool start_number(ew_response *response, const ew_training_set *training_set,
                         ew_arena *arena) {
    (void)arena;
    uint32_t count = training_set->rows.count;
    double sum = 0, squares = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += training_set->targets[i] - training_set->targets[0];
    response->centre = training_set->targets[0] + sum / count;
    for (uint32_t i = 0; i < count; i++)
        squares += (training_set->targets[i] - response->centre) *
                   (training_set->targets[i] - response->centre);
    response->spread = squares > 0 ? sqrt(squares / count) : 1;
    for (uint32_t i = 0; i < count; i++) {
        response->targets[i] =
            (float)((training_set->targets[i] - response->centre) / response->spread);
        response->weights[i] = 1;
    }
    return true;
}

static bool start_classes(ew_response *response, const ew_training_set *training_set,
                          ew_arena *arena) {
    (void)arena;
    size_t outputs = response->outputs, width = response->width;
    for (uint32_t i = 0; i < training_set->rows.count; i++) {
        size_t class = (size_t)training_set->targets[i];
        response->targets[outputs == 1 ? i : class * width + i] = outputs == 1 ? (float)class : 1;
        response->weights[i] = (float)training_set->class_weights[class];
    }
    return true;
}

static void expect_classes(const ew_response *response, float *scores) {
    ew_find_probabilities(response->kernels, response->outputs, response->width, scores,
                          response->spare);
}

static bool start_cox(ew_response *response, const ew_training_set *training_set, ew_arena *arena) {
    response->spread = 1;
    for (uint32_t i = 0; i < training_set->rows.count; i++)
        response->weights[i] = 1;
    return ew_risk_sets_init(&response->risk_sets, training_set->targets, training_set->rows.count,
                             arena);
}

static void expect_cox(const ew_response *response, float *scores) {
    float most = -INFINITY;
    for (size_t row = 0; row < response->risk_sets.count; row++)
        most = scores[row] > most ? scores[row] : most;
    for (size_t row = 0; row < response->risk_sets.count; row++)
        scores[row] -= most;
    response->kernels->exponentiate(scores, response->width);
    ew_cox_slopes(&response->risk_sets, scores);
}

static bool judge_cox(const ew_training_set *tests, const double *predictions, float *losses) {
    ew_arena memory = {0};
    ew_risk_sets sets;
    bool done = ew_risk_sets_init(&sets, tests->targets, tests->rows.count, &memory);
    if (done)
        ew_cox_losses(&sets, predictions, losses);
    ew_arena_free(&memory);
    return done;
}

const ew_loss ew_squared_error = {1, 1, .start = start_number};
const ew_loss ew_logistic_loss = {0.25, 0.1, .start = start_classes, .expect = expect_classes};
const ew_loss ew_cox_loss = {0.5, 0.4, true, start_cox, expect_cox, judge_cox};

bool ew_response_init(ew_response *response, const ew_kernels *kernels,
                      const ew_training_set *training_set, ew_arena *arena) {
    uint32_t width = (uint32_t)ew_round_up(training_set->rows.count, EW_TILE);
    uint32_t outputs = ew_outputs_for(training_set->classes);
    *response = (ew_response){.kernels = kernels,
                              .loss = training_set->loss,
                              .outputs = outputs,
                              .width = width,
                              .targets = ew_floats(arena, (size_t)outputs * width),
                              .weights = ew_floats(arena, width),
                              .spare = ew_floats(arena, width)};
    return response->targets && response->weights && response->spare &&
           response->loss->start(response, training_set, arena);
}

void ew_find_probabilities(const ew_kernels *kernels, uint32_t outputs, uint32_t width,
                           float *restrict scores, float *restrict spare) {
    size_t size = (size_t)outputs * width;
    if (outputs == 1) {
        kernels->exponentiate(scores, width);
        for (size_t row = 0; row < width; row++)
            scores[row] /= 1 + scores[row];
        return;
    }
    memcpy(spare, scores, width * sizeof *spare);
    for (size_t first = width; first < size; first += width)
        for (size_t row = 0; row < width; row++)
            spare[row] = scores[first + row] > spare[row] ? scores[first + row] : spare[row];
    for (size_t first = 0; first < size; first += width)
        for (size_t row = 0; row < width; row++)
            scores[first + row] -= spare[row];
    kernels->exponentiate(scores, size);
    memset(spare, 0, width * sizeof *spare);
    for (size_t first = 0; first < size; first += width)
        for (size_t row = 0; row < width; row++)
            spare[row] += scores[first + row];
    for (size_t row = 0; row < width; row++)
        spare[row] = 1 / spare[row];
    for (size_t first = 0; first < size; first += width)
        for (size_t row = 0; row < width; row++)
            scores[first + row] *= spare[row];
}

void ew_find_residuals(const ew_response *response, const float *scores,
                       float *restrict residuals) {
    size_t size = ew_response_size(response), width = response->width;
    memcpy(residuals, scores, size * sizeof *residuals);
    if (response->loss->expect)
        response->loss->expect(response, residuals);
    const float *targets = response->targets, *weights = response->weights;
    for (size_t first = 0; first < size; first += width) {
        for (size_t row = 0; row < width; row++) {
            float residual = (residuals[first + row] - targets[first + row]) * weights[row];
            residuals[first + row] = fabsf(residual) > 1e-15F ? residual : 0; /* no denormals */
        }
    }
}

typedef struct gradient_job {
    const ew_response *response;
    ew_columns columns;
    const float *residuals;
    float *gradient;
} gradient_job;

static bool find_slopes(const void *context, size_t begin, size_t end) {
    enum { COLUMNS_IN_CACHE = 8 };
    const gradient_job *work = context;
    const ew_response *response = work->response;
    size_t outputs = response->outputs, step = outputs == 1 ? end : COLUMNS_IN_CACHE;
    for (size_t first = begin; first < end; first += step) {
        ew_columns some = ew_columns_from(work->columns, first, ew_min(step, end - first));
        for (size_t output = 0; output < outputs; output++)
            response->kernels->dots(work->residuals + output * response->width, some,
                                    work->gradient + first * outputs + output, outputs);
    }
    return true;
}

void ew_find_gradient(const ew_response *response, ew_columns columns, const float *residuals,
                      float *gradient) {
    gradient_job work = {response, columns, residuals, NULL};
    work.gradient = gradient;
    ew_run_ranges(response->kernels->runtime, find_slopes, &work, columns.count,
                  (double)ew_response_size(response));
}
