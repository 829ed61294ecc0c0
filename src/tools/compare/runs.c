/* Builds, watches, checks and times the versions of one program. */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/error.h"
#include "tools/compare/comparison.h"

static void announce(const ew_comparison *comparison, const ew_compared_program *program,
                     const ew_compared_version *one, const char *stage) {
    if (comparison->options.on_progress)
        comparison->options.on_progress(program->manifest.shared.name, one->recipe->name, stage,
                                        comparison->options.user);
}

/* The first output is copied, since the next run may replace it. Later ones are held to it. */
static ew_status check_output(const ew_comparison *comparison, ew_compared_program *program,
                              ew_compared_version *one, FILE *output, ew_error *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/reference", comparison->scratch);
    FILE *reference = fopen(path, program->reference ? "re" : "w+e");
    if (reference && !program->reference) {
        program->reference = one;
        ew_copy_stream(output, reference);
        rewind(output);
        fseek(reference, 0, SEEK_SET);
    }
    ew_agreement found = {0};
    if (reference)
        found = ew_outputs_compare(reference, output, &program->manifest.rules);
    bool failed = !reference || ferror(reference) || ferror(output);
    if ((reference && fclose(reference) != 0) || failed)
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot keep the output in %s: %s",
                       comparison->scratch, strerror(errno));
    one->result.deviation = fmax(one->result.deviation, found.deviation);
    if (*found.difference) {
        snprintf(one->result.reason, sizeof one->result.reason, "%s%.480s",
                 one->result.output ? "in a later run, " : "", found.difference);
        one->result.output = EW_OUTPUT_DIFFERS;
    } else if (found.lines) {
        program->lines = found.lines;
        one->result.output = one == program->reference ? EW_OUTPUT_REFERENCE : EW_OUTPUT_AGREES;
    }
    return EW_OK;
}

static ew_status run_and_check(ew_comparison *comparison, ew_compared_program *program,
                               ew_compared_version *one, char *const *more, ew_version_run *outcome,
                               ew_error *error) {
    FILE *output;
    EW_TRY(ew_version_execute(comparison, one, more, outcome, &output, error));
    if (!output)
        return EW_OK;
    ew_status status = one->result.output == EW_OUTPUT_DIFFERS
                           ? EW_OK
                           : check_output(comparison, program, one, output, error);
    fclose(output);
    return status;
}

/* The watched run is not timed, so it also fills caches. */
static ew_status watch(ew_comparison *comparison, ew_compared_program *program,
                       ew_compared_version *one, ew_string_set *files, ew_error *error) {
    ew_witness witness;
    ew_version_run outcome;
    EW_TRY(ew_witness_install(comparison->scratch, &witness, error));
    EW_TRY(run_and_check(comparison, program, one, (char *[]){witness.audit, witness.log}, &outcome,
                         error));
    one->where = ew_witness_read(&witness, files);
    if (one->result.state == EW_VERSION_RAN || outcome.ended.timed_out)
        return EW_OK;
    /* The witness must never be what fails a version. */
    one->result.state = EW_VERSION_RAN;
    *one->result.reason = '\0';
    one->where = (ew_run_place){.evidence = "it ran only when it was not watched"};
    return run_and_check(comparison, program, one, NULL, &outcome, error);
}

static ew_status run_first(ew_comparison *comparison, ew_compared_program *program,
                           ew_compared_version *one, ew_error *error) {
    struct timespec started;
    clock_gettime(CLOCK_REALTIME, &started);
    /* File times come from a coarser clock, which must pass that moment. */
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    ew_string_set files = {0};
    ew_status status = watch(comparison, program, one, &files, error);
    if (status == EW_OK && one + 1 < program->versions + program->count)
        status = ew_version_note_files(comparison, one, &files, started, error);
    ew_string_set_free(&files);
    return status;
}

/* Each round starts one version later, so that none always follows a hot or a cold machine. */
static ew_status run_round(ew_comparison *comparison, ew_compared_program *program, int64_t round,
                           ew_error *error) {
    ew_compared_version *running[EW_MOST_VERSIONS];
    size_t count = 0;
    for (size_t i = 0; i < program->count; i++)
        if (program->versions[i].result.state == EW_VERSION_RAN)
            running[count++] = &program->versions[i];
    for (size_t turn = 0; turn < count; turn++) {
        ew_compared_version *one =
            running[(turn + (size_t)(round + comparison->options.warmup)) % count];
        ew_version_run outcome;
        EW_TRY(run_and_check(comparison, program, one, NULL, &outcome, error));
        if (one->result.state != EW_VERSION_RAN || round < 0)
            continue;
        EW_TRY(ew_runs_add(&one->result.runs, &outcome.energy, outcome.ended.peak_bytes, error));
        char stage[96];
        snprintf(stage, sizeof stage, "run %d of %u took %.3f s", (int)round + 1,
                 comparison->options.repeat, outcome.energy.seconds);
        announce(comparison, program, one, stage);
    }
    return EW_OK;
}

static void summarise(const ew_compared_program *program, ew_compared_version *one) {
    const ew_compared_version *reference = program->reference;
    ew_version_result *result = &one->result;
    result->lacks_device =
        one->where.kind == EW_RAN_ON_ACCELERATOR ||
        (one->where.kind == EW_RAN_ON_GPU && !(result->runs.mean.covers & EW_PART_GPU));
    if (!reference || reference->result.state != EW_VERSION_RAN ||
        result->state != EW_VERSION_RAN || result->output == EW_OUTPUT_DIFFERS)
        return;
    const ew_statistics *base = &reference->result.runs.seconds, *own = &result->runs.seconds;
    result->speedup = base->mean / own->mean;
    if (one != reference)
        result->speedup_margin = result->speedup * hypot(ew_statistics_margin(base) / base->mean,
                                                         ew_statistics_margin(own) / own->mean);
}

ew_status ew_compare_program(ew_comparison *comparison, ew_compared_program *program,
                             ew_error *error) {
    for (ew_compared_version *one = program->versions; one < program->versions + program->count;
         one++) {
        announce(comparison, program, one,
                 one->recipe->build ? "building and checking" : "checking");
        EW_TRY(ew_version_build(comparison, one, error));
        EW_TRY(ew_version_check_apart(program, one, error));
        if (one->result.state == EW_VERSION_RAN)
            EW_TRY(run_first(comparison, program, one, error));
    }
    for (int64_t round = -(int64_t)comparison->options.warmup; round < comparison->options.repeat;
         round++)
        EW_TRY(run_round(comparison, program, round, error));
    for (size_t i = 0; i < program->count; i++)
        summarise(program, &program->versions[i]);
    return EW_OK;
}
