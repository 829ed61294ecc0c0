#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/limits.h"
#include "cli/tune/job.h"

const ew_knob CLOCK_KNOBS[EW_CLOCK_KINDS] = {EW_KNOB_CPU_MHZ, EW_KNOB_CORE_MHZ, EW_KNOB_MEM_MHZ,
                                             EW_KNOB_POWER_LIMIT_W};

enum { STEPS = 8, MOST_THREADS = 65536 };
/* Of a clock's top. Slower ones take long to sample, and idle power eats what they save. */
static const double LOWEST_SHARE = 0.4;

static void add_level(knob_levels *levels, double value) {
    size_t place = 0;
    while (place < levels->count && levels->values[place] < value)
        place++;
    if (place < levels->count && levels->values[place] == value)
        return;
    memmove(levels->values + place + 1, levels->values + place,
            (levels->count++ - place) * sizeof value);
    levels->values[place] = value;
}

static ew_status read_list(const char *list, ew_knob knob, knob_levels *levels, ew_error *error) {
    for (const char *at = list; strcmp(list, "auto") != 0 && at;) {
        char *end;
        double value = strtod(at, &end);
        bool fits = knob == EW_KNOB_GPU_SHARE ? value >= 0 && value <= 1
                    : knob == EW_KNOB_THREADS
                        ? value >= 1 && value <= MOST_THREADS && value == floor(value)
                        : value > 0 && isfinite(value);
        if (end == at || (*end && *end != ',') || !fits || levels->count == MOST_LEVELS)
            return EW_FAIL(
                error, EW_BAD_INPUT,
                "the levels of %s are auto, or up to %d %s with commas between; not '%s'",
                ew_knob_name(knob), MOST_LEVELS,
                knob == EW_KNOB_GPU_SHARE ? "numbers from 0 to 1"
                : knob == EW_KNOB_THREADS ? "whole numbers from 1"
                                          : "numbers above 0",
                list);
        add_level(levels, value);
        at = *end ? end + 1 : NULL;
    }
    return EW_OK;
}

ew_status read_lists(tune_job *job, ew_error *error) {
    for (ew_knob knob = 0; knob < EW_KNOBS; knob++)
        if (job->lists[knob])
            EW_TRY(read_list(job->lists[knob], knob, &job->levels[knob], error));
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++)
        if (job->lists[CLOCK_KNOBS[kind]] && !job->set_clocks)
            return EW_FAIL(
                error, EW_BAD_INPUT,
                "--%s changes the whole machine for a while; allow that with --set-clocks",
                clock_option(kind));
    if (job->lists[EW_KNOB_GPU_SHARE] && !job->names_share)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--gpu-share needs {gpu_share} in the command, or a search with --devices "
                       "cpu,ID and no --split");
    return EW_OK;
}

static unsigned metered_parts(const ew_meter *meter) {
    unsigned parts = 0;
    for (size_t i = 0; i < ew_meter_sensor_count(meter); i++)
        parts |= ew_meter_sensor(meter, i).counted ? ew_meter_sensor(meter, i).parts : 0;
    return parts;
}

bool uses_clock(const tune_job *job, ew_clock_kind kind) {
    return job->levels[CLOCK_KNOBS[kind]].count;
}

/* Only trying shows whether a GPU supports a lock. */
static ew_status try_clock(tune_job *job, const ew_clock_report *clock, bool *works,
                           ew_error *error) {
    double values[EW_CLOCK_KINDS] = {0};
    values[clock->kind] = clock->levels[clock->level_count - 1];
    ew_error cause;
    *works = set_pins(&job->held, values, &cause) == EW_OK;
    if (!*works)
        fprintf(stderr, "evowatt: warning: %s\n", cause.message);
    return ew_clocks_restore(job->held.clocks, error);
}

static ew_status give_clock_levels(tune_job *job, ew_clock_kind kind, ew_error *error) {
    knob_levels *levels = &job->levels[CLOCK_KNOBS[kind]], asked = *levels;
    bool listed = job->lists[CLOCK_KNOBS[kind]], works = false;
    ew_clock_report clock;
    levels->count = 0;
    if (!find_clock(job->held.clocks, kind, &clock) || (!listed && clock.level_count < 2)) {
        if (listed)
            fprintf(stderr, "evowatt: warning: --%s cannot be set here\n", clock_option(kind));
        return EW_OK;
    }
    if (!(metered_parts(job->meter) & (kind == EW_CLOCK_CPU ? EW_PART_CPU : EW_PART_GPU))) {
        fprintf(stderr,
                "evowatt: warning: the %s of %s is left alone, as no sensor sees it, and an "
                "estimate cannot rank clocks\n",
                clock_name(kind), clock.device);
        return EW_OK;
    }
    double top = clock.levels[clock.level_count - 1];
    double bottom = fmax(clock.levels[0], LOWEST_SHARE * top);
    for (int step = 0; !asked.count && step < STEPS; step++)
        add_level(levels, ew_clock_nearest(&clock, bottom + (top - bottom) * step / (STEPS - 1)));
    for (size_t i = 0; i < asked.count; i++)
        add_level(levels, ew_clock_nearest(&clock, asked.values[i]));
    EW_TRY(try_clock(job, &clock, &works, error));
    levels->count = works ? levels->count : 0;
    return EW_OK;
}

static ew_status choose_clocks(tune_job *job, bool any_listed, ew_error *error) {
    EW_TRY(open_clocks(&job->guarded, error));
    job->held.clocks = job->guarded.clocks;
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++) {
        /* A power limit works by lowering the core clock, so one of the two is enough. */
        bool by_default = kind != EW_CLOCK_POWER_LIMIT || !uses_clock(job, EW_CLOCK_GPU_CORE);
        if (any_listed ? job->lists[CLOCK_KNOBS[kind]] != NULL : by_default)
            EW_TRY(give_clock_levels(job, kind, error));
    }
    return EW_OK;
}

ew_status choose_knobs(tune_job *job, ew_error *error) {
    bool any_listed = false, any_clock = false;
    for (ew_knob knob = 0; knob < EW_KNOBS; knob++)
        any_listed |= job->lists[knob] != NULL;
    if (job->set_clocks)
        EW_TRY(choose_clocks(job, any_listed, error));
    bool listed_other = job->lists[EW_KNOB_THREADS] || job->lists[EW_KNOB_GPU_SHARE];
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++)
        any_clock |= uses_clock(job, kind);
    /* The others stand in for clocks that were refused. Beside a GPU's clocks they need a sensor on
     * the CPU, or work moved there would look free. */
    bool by_default =
        any_clock ? !any_listed && metered_parts(job->meter) & EW_PART_CPU : !listed_other;
    knob_levels *threads = &job->levels[EW_KNOB_THREADS], *shares = &job->levels[EW_KNOB_GPU_SHARE];
    int allowed = ew_allowed_threads();
    if (!threads->count && (job->lists[EW_KNOB_THREADS] || (by_default && allowed > 1)))
        for (int step = 1; step <= STEPS; step++)
            add_level(threads, ceil((double)allowed * step / STEPS));
    if (!shares->count && (job->lists[EW_KNOB_GPU_SHARE] || (by_default && job->names_share)))
        for (int step = 0; step <= STEPS; step++)
            add_level(shares, (double)step / STEPS);
    return EW_OK;
}

ew_status make_grid(tune_job *job, ew_error *error) {
    double count = 1;
    for (ew_knob knob = 0; knob < EW_KNOBS; knob++) {
        job->samples.uses[knob] = job->levels[knob].count;
        count *= fmax(1, (double)job->levels[knob].count);
    }
    if (count < 2)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "there is only one setting to try here; list levels, as in --threads 1,2,4, "
                       "or allow --set-clocks on a machine with sensors");
    if (count > (job->sweep ? EW_MOST_SETTINGS : 64 * EW_MOST_SETTINGS))
        return EW_FAIL(error, EW_BAD_INPUT, "that makes %.0f settings; list fewer knobs or levels",
                       count);
    job->grid_count = (size_t)count;
    job->grid = ew_arena_allocate(&job->memory, job->grid_count, sizeof *job->grid);
    for (size_t i = 0; job->grid && i < job->grid_count; i++) {
        size_t rest = i;
        for (ew_knob knob = 0; knob < EW_KNOBS; knob++) {
            const knob_levels *levels = &job->levels[knob];
            job->grid[i].knobs[knob] = levels->count ? levels->values[rest % levels->count] : 0;
            rest /= levels->count ? levels->count : 1;
        }
    }
    return job->grid ? EW_OK : EW_FAIL_MEMORY(error);
}
