#include "select/validate/prediction.h"

#include "base/error.h"
#include "select/models/inner_folds.h"
#include "select/targets/target.h"

typedef struct predictor {
    const ew_scope *scope;
    const ew_prediction_task *tasks;
} predictor;

static bool run_task(void *context, size_t index, ew_workspace *workspace) {
    (void)workspace;
    const predictor *work = context;
    const ew_prediction_task *task = &work->tasks[index];
    ew_arena memory = {0};
    ew_fit fit = {.kernels = task->scaler->kernels, .training = task->training};
    uint32_t classes = work->scope->problem->table->classes;
    ew_model_settings linear = {0};
    bool done = true, spoilt = true;
    for (int kind = 0; done && kind < EW_MODEL_KINDS; kind++) {
        if (!task->predicted[kind].values)
            continue;
        if (spoilt) {
            ew_arena_free(&memory);
            done = ew_designs_init(&fit.designs, fit.kernels, task->scaler, task->list,
                                   task->training->rows, task->tests, &memory);
        }
        const ew_model_type *type = ew_model_type_of(work->scope->problem->target, kind, classes);
        fit.settings = task->settings[kind];
        if (done && task->retunes_on && kind == EW_MODEL_LINEAR)
            done = ew_retune_linear(work->scope, task->retunes_on, &fit, &linear);
        /* The blend for a number has the linear model's penalty. */
        if (linear.penalty > 0 && (kind == EW_MODEL_LINEAR || !classes))
            fit.settings.penalty = linear.penalty;
        done = done && ew_fit_and_predict(type, &fit, task->tests.count, task->predicted[kind]);
        spoilt = type->overwrites;
    }
    ew_arena_free(&memory);
    return done;
}

static size_t task_bytes(const ew_prediction_task *task) {
    return ew_designs_bytes(ew_count_dimensions(task->scaler->table, task->list),
                            task->training->rows.count, task->tests.count);
}

/* The large ones go first, and may have to take turns. */
ew_status ew_predict(const ew_scope *scope, ew_prediction_task *tasks, size_t count,
                     ew_error *error) {
    static const ew_job_kind predict_job = {.run = run_task};
    size_t most = 0, large = 0;
    for (size_t i = 0; i < count; i++)
        most = ew_max(most, task_bytes(&tasks[i]));
    size_t small = most / 4;
    for (size_t i = 0; i < count; i++) {
        ew_prediction_task task = tasks[i];
        if (task_bytes(&task) > small) {
            tasks[i] = tasks[large];
            tasks[large++] = task;
        }
    }
    EW_TRY(ew_scope_run(scope, &predict_job, &(predictor){scope, tasks}, large, most, error));
    return ew_scope_run(scope, &predict_job, &(predictor){scope, tasks + large}, count - large,
                        small, error);
}
