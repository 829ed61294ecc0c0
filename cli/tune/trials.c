#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/library.h"
#include "base/limits.h"
#include "cli/energy/output.h"
#include "cli/plan/samples.h"
#include "cli/tune/job.h"

const char SAMPLES_FILE[] = "samples.csv";

enum { COMPLAINT_TEXT = 400 };
/* A sensor counts if the first run spans this many of its ticks. */
static const double LEAST_TICKS = 2;

static ew_status refuse_failure(const tune_job *job, const ew_setting *setting, int exit_status,
                                ew_error *error) {
    char last[COMPLAINT_TEXT + 1] = "", text[SETTING_TEXT];
    if (job->complaints) {
        off_t size = lseek(fileno(job->complaints), 0, SEEK_END);
        ssize_t length = pread(fileno(job->complaints), last, COMPLAINT_TEXT,
                               size > COMPLAINT_TEXT ? size - COMPLAINT_TEXT : 0);
        last[length > 0 ? length - (last[length - 1] == '\n') : 0] = '\0';
    }
    return EW_FAIL(
        error, EW_SYSTEM_ERROR, "the command failed with status %d at %s%s%s", exit_status,
        setting ? setting_text(job->samples.uses, *setting, text) : "its default setting",
        *last ? "; its last words: " : "", ew_make_printable(last));
}

static ew_status hold_clocks(tune_job *job, const ew_setting *setting, ew_error *error) {
    double values[EW_CLOCK_KINDS] = {0};
    for (ew_clock_kind kind = 0; setting && kind < EW_CLOCK_KINDS; kind++)
        values[kind] = setting->knobs[CLOCK_KNOBS[kind]];
    if (job->held.clocks)
        EW_TRY(ew_clocks_restore(job->held.clocks, error));
    return set_pins(&job->held, values, error);
}

static ew_status run_once(tune_job *job, const ew_setting *setting, ew_energy *energy,
                          ew_error *error) {
    EW_TRY(hold_clocks(job, setting, error));
    ew_arena memory = {0};
    program command;
    program_outcome outcome = {0};
    ew_status status = make_program(job, setting, &memory, &command, error);
    command.streams[STDOUT_FILENO] = job->show_output ? STDERR_FILENO : job->discard;
    if (job->complaints && ftruncate(fileno(job->complaints), 0) == 0) {
        command.streams[STDERR_FILENO] = fileno(job->complaints);
        lseek(fileno(job->complaints), 0, SEEK_SET);
    }
    if (status == EW_OK)
        status = run_program(&job->launcher, &command, &outcome, error);
    ew_arena_free(&memory);
    watch_pins(&job->held);
    job->runs++;
    *energy = outcome.energy;
    if (job->launcher.stop_signal)
        return EW_FAIL(error, EW_INTERRUPTED, "interrupted");
    return status == EW_OK && outcome.exit_status
               ? refuse_failure(job, setting, outcome.exit_status, error)
               : status;
}

ew_status warm_up(tune_job *job, ew_error *error) {
    ew_energy energy;
    EW_TRY(run_once(job, NULL, &energy, error));
    for (size_t i = 0; i < ew_meter_sensor_count(job->meter); i++) {
        ew_sensor_report sensor = ew_meter_sensor(job->meter, i);
        if (energy.members >> i & 1 && energy.seconds >= LEAST_TICKS * sensor.tick_seconds) {
            job->members |= (uint64_t)1 << i;
            job->covers |= sensor.parts;
        }
    }
    bool any_clock = false;
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++) {
        any_clock |= uses_clock(job, kind);
        if (uses_clock(job, kind) &&
            !(job->covers & (kind == EW_CLOCK_CPU ? EW_PART_CPU : EW_PART_GPU)))
            return EW_FAIL(
                error, EW_BAD_INPUT,
                "the %s's sensor gave no figure for a run of %.3f s, and an estimate "
                "cannot rank clocks; give the command more work, or leave out --set-clocks",
                kind == EW_CLOCK_CPU ? "CPU" : "GPU", energy.seconds);
    }
    job->samples.estimated = !any_clock && !(job->covers & EW_PART_CPU);
    return EW_OK;
}

/* A sum with an estimate in it is an estimate. */
static double joules_of(const tune_job *job, const ew_energy *energy) {
    double joules = 0;
    if (job->samples.estimated)
        joules =
            ew_estimate_energy(ew_allowed_threads(), energy->seconds, energy->cpu_seconds).joules;
    for (size_t i = 0; i < ew_meter_sensor_count(job->meter); i++)
        joules += job->members >> i & 1 ? energy->sensors[i].joules : 0;
    return joules;
}

ew_status run_trial(tune_job *job, const ew_setting *setting, ew_sample *sample, ew_error *error) {
    ew_energy energy;
    EW_TRY(run_once(job, setting, &energy, error));
    *sample = (ew_sample){.setting = setting ? *setting : (ew_setting){{0}},
                          .seconds = energy.seconds,
                          .watts = joules_of(job, &energy) / energy.seconds};
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++)
        sample->setting.knobs[CLOCK_KNOBS[kind]] = observed_clock(&job->held, kind);
    if (isnan(sample->watts))
        return EW_FAIL(
            error, EW_SYSTEM_ERROR,
            "a sensor gave no figure for a run of %.3f s; give the command more work, and "
            "try it under 'evowatt measure'",
            energy.seconds);
    return EW_OK;
}

void show_trial(const tune_job *job, const char *stage, const char *name, const ew_sample *sample) {
    if (!job->quiet)
        fprintf(stderr, "%s %s: %.3f s, %s %s\n", stage, name, sample->seconds,
                joules_text(sample->seconds * sample->watts).text,
                job->samples.estimated ? "estimated" : "measured");
}

/* After every run, so that a sweep which is cut short loses nothing. */
static ew_status save_samples(tune_job *job, ew_error *error) {
    return job->folder.path ? write_samples(&job->samples, job->folder.journal_path, error) : EW_OK;
}

ew_status take_samples(tune_job *job, ew_error *error) {
    size_t *picked = ew_arena_allocate(&job->memory, job->grid_count, sizeof *picked);
    if (!picked)
        return EW_FAIL_MEMORY(error);
    size_t count =
        job->sweep ? job->grid_count : ew_settings_to_sample(job->grid, job->grid_count, picked);
    size_t total = count * job->repeat;
    job->samples.rows = job->rows = ew_arena_allocate(&job->memory, total, sizeof *job->rows);
    if (!job->rows)
        return EW_FAIL_MEMORY(error);
    for (size_t run = 0; run < total; run++) {
        /* There and back, so that a machine which warms up favours no setting. */
        size_t place = run / count % 2 ? count - 1 - run % count : run % count;
        ew_sample *sample = &job->rows[run];
        EW_TRY(run_trial(job, &job->grid[job->sweep ? place : picked[place]], sample, error));
        job->samples.count++;
        char stage[64], text[SETTING_TEXT];
        snprintf(stage, sizeof stage, "[%zu/%zu]", run + 1, total);
        show_trial(job, stage, setting_text(job->samples.uses, sample->setting, text), sample);
        EW_TRY(save_samples(job, error));
    }
    return EW_OK;
}
