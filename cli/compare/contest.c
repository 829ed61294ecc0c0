/* Builds, watches, checks and times the versions of one program. */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/error.h"
#include "cli/compare/job.h"
#include "cli/energy/output.h"

static void announce(const compare_job *job, const contest *match, const version *one,
                     const char *stage) {
    if (!job->quiet)
        fprintf(stderr, "%s, %s: %s\n", match->manifest.shared.name, one->recipe->name, stage);
}

/* The first output is copied, since the next run may replace it. Later ones are held to it. */
static ew_status check_output(const compare_job *job, contest *match, version *one, FILE *output,
                              ew_error *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/reference", job->scratch);
    FILE *reference = fopen(path, match->reference ? "re" : "w+e");
    if (reference && !match->reference) {
        match->reference = one;
        copy_stream(output, reference);
        rewind(output);
        fseek(reference, 0, SEEK_SET);
    }
    ew_agreement found = {0};
    if (reference)
        found = ew_outputs_compare(reference, output, &match->manifest.rules);
    bool failed = !reference || ferror(reference) || ferror(output);
    if ((reference && fclose(reference) != 0) || failed)
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot keep the output in %s: %s", job->scratch,
                       strerror(errno));
    one->deviation = fmax(one->deviation, found.deviation);
    if (*found.difference) {
        snprintf(one->reason, sizeof one->reason, "%s%.480s", one->output ? "in a later run, " : "",
                 found.difference);
        one->output = DIFFERS;
    } else if (found.lines) {
        match->lines = found.lines;
        one->output = one == match->reference ? REFERENCE : AGREES;
    }
    return EW_OK;
}

static ew_status run_and_check(compare_job *job, contest *match, version *one, char *const *more,
                               program_outcome *outcome, ew_error *error) {
    FILE *output;
    EW_TRY(run_version(job, one, more, outcome, &output, error));
    if (!output)
        return EW_OK;
    ew_status status =
        one->output == DIFFERS ? EW_OK : check_output(job, match, one, output, error);
    fclose(output);
    return status;
}

/* The watched run is not timed, so it also fills caches. */
static ew_status watch(compare_job *job, contest *match, version *one, ew_string_set *files,
                       ew_error *error) {
    witness summoned;
    program_outcome outcome;
    EW_TRY(summon_witness(job->scratch, &summoned, error));
    EW_TRY(
        run_and_check(job, match, one, (char *[]){summoned.audit, summoned.log}, &outcome, error));
    one->where = hear_witness(&summoned, files);
    if (one->state == RAN || outcome.timed_out)
        return EW_OK;
    /* The witness must never be what fails a version. */
    one->state = RAN;
    *one->reason = '\0';
    one->where = (place){.evidence = "it ran only when it was not watched"};
    return run_and_check(job, match, one, NULL, &outcome, error);
}

static ew_status run_first(compare_job *job, contest *match, version *one, ew_error *error) {
    struct timespec started;
    clock_gettime(CLOCK_REALTIME, &started);
    /* File times come from a coarser clock, which must pass that moment. */
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    ew_string_set files = {0};
    ew_status status = watch(job, match, one, &files, error);
    if (status == EW_OK && one + 1 < match->versions + match->count)
        status = note_used_files(job, one, &files, started, error);
    ew_string_set_free(&files);
    return status;
}

static void keep_run(version *one, const program_outcome *outcome) {
    repeats_add(&one->runs, &outcome->energy);
    if (outcome->peak_bytes > one->peak_bytes)
        one->peak_bytes = outcome->peak_bytes;
    json_push(&one->each_run, run_json(&outcome->energy));
}

/* Each round starts one version later, so that none always follows a hot or a cold machine. */
static ew_status run_round(compare_job *job, contest *match, int64_t round, ew_error *error) {
    version *running[EW_MOST_VERSIONS];
    size_t count = 0;
    for (size_t i = 0; i < match->count; i++)
        if (match->versions[i].state == RAN)
            running[count++] = &match->versions[i];
    for (size_t turn = 0; turn < count; turn++) {
        version *one = running[(turn + (size_t)(round + job->warmup)) % count];
        program_outcome outcome;
        EW_TRY(run_and_check(job, match, one, NULL, &outcome, error));
        if (one->state != RAN || round < 0)
            continue;
        keep_run(one, &outcome);
        char stage[96];
        snprintf(stage, sizeof stage, "run %d of %u took %.3f s", (int)round + 1, job->repeat,
                 outcome.energy.seconds);
        announce(job, match, one, stage);
    }
    return EW_OK;
}

ew_status hold_contest(compare_job *job, contest *match, ew_error *error) {
    for (version *one = match->versions; one < match->versions + match->count; one++) {
        announce(job, match, one, one->recipe->build ? "building and checking" : "checking");
        EW_TRY(build_version(job, one, error));
        EW_TRY(check_build_apart(match, one, error));
        if (one->state == RAN)
            EW_TRY(run_first(job, match, one, error));
    }
    for (int64_t round = -(int64_t)job->warmup; round < job->repeat; round++)
        EW_TRY(run_round(job, match, round, error));
    return EW_OK;
}

double speedup(const contest *match, const version *one, double *margin) {
    const version *reference = match->reference;
    *margin = NAN;
    if (!reference || reference->state != RAN || one->state != RAN || one->output == DIFFERS)
        return NAN;
    const spread *base = &reference->runs.seconds, *own = &one->runs.seconds;
    double ratio = base->mean / own->mean;
    if (one != reference)
        *margin = ratio * hypot(spread_margin(base) / base->mean, spread_margin(own) / own->mean);
    return ratio;
}

bool energy_lacks_device(const version *one) {
    return one->where.kind == PLACE_ACCELERATOR ||
           (one->where.kind == PLACE_GPU && !(one->runs.mean.covers & EW_PART_GPU));
}
