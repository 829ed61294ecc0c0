/* Runs a selection, which R may interrupt. */
#include "glue.h"

#include <setjmp.h>

/* R leaves a call by a jump, on an interrupt or an error. One from within the library's callback is
 * stopped there, and goes on once the library has returned. */
typedef struct watcher {
    SEXP report, jump;
    const ew_progress *progress;
    jmp_buf callback;
    bool jumped;
} watcher;

static SEXP report_progress(void *data) {
    const watcher *own = data;
    R_CheckUserInterrupt();
    SEXP news = PROTECT(new_list());
    put_number(news, "stage", own->progress->stage + 1);
    put_number(news, "done", own->progress->done);
    put_text(news, "warning", own->progress->warning);
    Rf_eval(PROTECT(Rf_lang2(own->report, PROTECT(finish_list(news)))), R_BaseEnv);
    UNPROTECT(3);
    return R_NilValue;
}

static void stop_jump(void *data, Rboolean jumping) {
    watcher *own = data;
    own->jumped = jumping;
    if (jumping)
        longjmp(own->callback, 1);
}

static bool on_progress(const ew_progress *progress, void *data) {
    watcher *own = data;
    if (own->jumped)
        return false;
    own->progress = progress;
    if (setjmp(own->callback))
        return false;
    R_UnwindProtect(report_progress, own, stop_jump, own, own->jump);
    return true;
}

static void read_panel_options(SEXP given, ew_select_options *options) {
    options->keep = lend_counts(get(given, "keep"), 1);
    options->keep_count = (size_t)Rf_xlength(get(given, "keep"));
    options->costs = lend_doubles(get(given, "costs"));
    options->max_cost = get_number(given, "max_cost", 0);
    size_t count = (size_t)Rf_xlength(get(given, "group_sizes"));
    if (count == 0)
        return;
    const uint32_t *sizes = lend_counts(get(given, "group_sizes"), 0);
    size_t *starts = zeroed(count + 1, sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[i + 1] = starts[i] + sizes[i];
    options->feature_groups =
        (ew_feature_groups){count, starts, lend_counts(get(given, "group_features"), 1)};
}

static uint32_t find_positive(SEXP given) {
    SEXP classes = get(given, "classes");
    uint32_t count = (uint32_t)Rf_xlength(classes), positive;
    const char **names = (const char **)zeroed(count, sizeof *names);
    for (uint32_t code = 0; code < count; code++)
        names[code] = CHAR(STRING_ELT(classes, code));
    ew_error error;
    check(ew_find_positive_class(names, count, get_text(given, "positive"), &positive, &error),
          &error);
    return positive;
}

static ew_select_options read_options(SEXP given) {
    ew_select_options options = ew_select_defaults();
    options.positive = find_positive(given);
    ew_error error;
    check(ew_fitness_from_name(get_text(given, "fitness"), &options.fitness.kind, &error), &error);
    check(ew_model_kind_from_name(get_text(given, "model"), &options.model, &error), &error);
    check(ew_transform_from_name(get_text(given, "transform"), &options.transform, &error), &error);
#define READ(member, type) options.member = (type)get_number(given, #member, (double)options.member)
    READ(max_features, uint32_t);
    READ(folds, int32_t);
    READ(repeats, uint32_t);
    READ(permutations, uint32_t);
    READ(order, ew_row_order);
    READ(resamples, int32_t);
    READ(sample, uint32_t);
    READ(population, uint32_t);
    READ(islands, uint32_t);
    READ(evaluations, uint64_t);
    READ(seconds, double);
    READ(stall, uint32_t);
    READ(seed, uint64_t);
    READ(all_pairs, bool);
    READ(bands, uint32_t);
    READ(prevalence, double);
    READ(sensitivity, double);
    READ(specificity, double);
#undef READ
    read_panel_options(given, &options);
    return options;
}

void open_runtime(SEXP machine, holdings *held) {
    ew_runtime_options options = {.threads = (int)get_number(machine, "threads", 0),
                                  .devices = get_text(machine, "devices")};
    ew_error error;
    check(ew_runtime_new(&options, &held->runtime, &error), &error);
}

static void start_meter(SEXP machine, holdings *held) {
    ew_meter_options options = {.no_drivers = strcmp(get_text(machine, "devices"), "cpu") == 0};
    ew_error error;
    check(ew_meter_new(&options, &held->meter, &error), &error);
    check(ew_meter_start(held->meter, &error), &error);
    ew_planning planning = {.energy_weight = get_number(machine, "energy_weight", NAN),
                            .meter = held->meter};
    if (!isnan(planning.energy_weight))
        check(ew_runtime_plan(held->runtime, &planning, &error), &error);
}

static void put_run(SEXP list, holdings *held) {
    ew_energy energy;
    ew_runtime_end_plan(held->runtime, NULL);
    ew_meter_stop(held->meter, &energy);
    put_number(list, "seconds", energy.seconds);
    put_number(list, "measured_joules", energy.joules);
    put_estimate(list, "estimated_joules",
                 (ew_estimate){energy.estimate.joules, energy.estimate.low, energy.estimate.high});
    SEXP workers = put_list(list, "workers");
    for (size_t i = 0; i < ew_runtime_worker_count(held->runtime); i++) {
        ew_worker_report report = ew_runtime_worker_report(held->runtime, i);
        SEXP own = put_list(workers, NULL);
        put_text(own, "id", report.id);
        put_text(own, "isa", report.isa);
        put_number(own, "threads", report.threads);
        put_number(own, "evaluations", (double)report.evaluations);
        put_text(own, "failure", report.failure);
    }
}

void run_selection(SEXP given, holdings *held, SEXP out) {
    ew_select_options options = read_options(get(given, "options"));
    const ew_table *table = lend_table(get(given, "table"));
    watcher watch = {.report = get(given, "report"), .jump = PROTECT(R_MakeUnwindCont())};
    options.progress = on_progress;
    options.user = &watch;
    open_runtime(get(given, "machine"), held);
    start_meter(get(given, "machine"), held);
    ew_error error;
    ew_status status = ew_select(held->runtime, table, &options, &held->selection, &error);
    if (watch.jumped)
        R_ContinueUnwind(watch.jump);
    UNPROTECT(1);
    check(status, &error);
    put_run(put_list(out, "run"), held);
    put_selection(out, held->selection, table);
}
