/* Gives a governed loop the real clock, sensors and clocks. All work is done inside the marks. */
#include "evowatt/autotuner.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "evowatt/tune.h"
#include "runtime/governor/loop.h"
#include "runtime/governor/windows.h"

/* A window ends at a mark and not at a sensor's tick, so it is off by up to one of those. */
static const double TICKS_A_WINDOW = 20;
/* A fit visits every setting, and the program waits meanwhile. */
enum { MOST_LEVELS = 24, MOST_SETTINGS = 1500, FEWEST_LEVELS = 4 };

struct ew_autotuner {
    double due; /* when the next turn is, on the clock */
    uint64_t iterations;
    int threads;

    ew_autotuner_options options;
    pid_t owner;
    int allowed; /* threads */
    ew_loop loop;
    double levels[EW_KNOBS][MOST_LEVELS];
    ew_meter *meter;
    unsigned parts; /* that the sensors cover; 0 once they have failed */
    ew_mark from;
    uint64_t iterations_before, members;
    ew_pins pins;
    ew_setting applied;
    ew_error note;
};

ew_autotuner_options ew_autotuner_defaults(void) {
    return (ew_autotuner_options){.energy_weight = NAN, .max_slowdown = INFINITY};
}

/* Evenly spaced among `count`, with both ends. `all` is NULL for the numbers from 1. */
static void give_levels(ew_autotuner *tuner, ew_knob knob, const double *all, size_t count,
                        size_t most) {
    size_t kept = ew_min(count, most);
    for (size_t i = 0; i < kept; i++) {
        size_t place = i ? ew_divide_up(i * count, kept - 1) - 1 : 0;
        place = kept == count ? i : place;
        tuner->levels[knob][i] = all ? all[place] : (double)place + 1;
    }
    tuner->loop.worker.levels[knob] = (ew_levels){tuner->levels[knob], kept};
}

static bool list_clock(ew_autotuner *tuner, ew_clock_kind kind, size_t most) {
    ew_clock_report clock;
    if (!ew_clocks_find(tuner->pins.clocks, kind, &clock) || clock.level_count < 2)
        return false;
    if (!(tuner->parts & (kind == EW_CLOCK_CPU ? EW_PART_CPU : EW_PART_GPU))) {
        ew_error_format(&tuner->note,
                        "no sensor measures %s, and an estimate never decides a clock",
                        clock.device);
        return false;
    }
    give_levels(tuner, ew_clock_knob(kind), clock.levels, clock.level_count, most);
    return true;
}

/* Returns the number of settings. */
static size_t list_knobs(ew_autotuner *tuner, size_t most) {
    ew_planned_worker *worker = &tuner->loop.worker;
    *worker = (ew_planned_worker){.measured = true};
    bool gpu_clocks = list_clock(tuner, EW_CLOCK_GPU_CORE, most);
    /* A power limit only lowers the core clock in another way. */
    gpu_clocks = gpu_clocks || list_clock(tuner, EW_CLOCK_POWER_LIMIT, most);
    gpu_clocks |= list_clock(tuner, EW_CLOCK_GPU_MEMORY, most);
    list_clock(tuner, EW_CLOCK_CPU, most);
    /* An estimate must have no say in a clock, and without one the threads would look free. */
    worker->measured = gpu_clocks || tuner->parts & EW_PART_CPU;
    if (!tuner->options.keep_threads && (!gpu_clocks || tuner->parts & EW_PART_CPU))
        give_levels(tuner, EW_KNOB_THREADS, NULL, (size_t)tuner->options.threads, most);
    /* The models take a core clock beside threads alone for the CPU's. */
    if (worker->levels[EW_KNOB_CORE_MHZ].count && !worker->levels[EW_KNOB_MEM_MHZ].count)
        give_levels(tuner, EW_KNOB_MEM_MHZ, NULL, 1, 1);
    size_t settings = 1;
    for (ew_knob knob = 0; knob < EW_KNOBS; knob++)
        settings *= ew_max(1, worker->levels[knob].count);
    return settings;
}

static bool is_tuned(const ew_autotuner *tuner, ew_knob knob) {
    return tuner->loop.worker.levels[knob].count > 1;
}

static bool begin_search(ew_autotuner *tuner) {
    if (tuner->pins.clocks)
        ew_clocks_restore(tuner->pins.clocks, &tuner->note);
    size_t most = MOST_LEVELS;
    while (list_knobs(tuner, most) > MOST_SETTINGS && most > FEWEST_LEVELS)
        most--;
    tuner->members = 0;
    tuner->threads = tuner->options.threads;
    tuner->loop.shortest_window =
        tuner->parts ? TICKS_A_WINDOW * ew_meter_tick_seconds(tuner->meter) : 0;
    bool begun = ew_loop_start(&tuner->loop);
    tuner->applied = tuner->loop.setting;
    return begun;
}

/* The clocks are left alone wherever all are wanted at their top. False if one refused. */
static bool apply(ew_autotuner *tuner) {
    const ew_setting *wanted = &tuner->loop.setting;
    double changes[EW_CLOCK_KINDS] = {0};
    bool changed = false, at_top = true;
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++) {
        ew_knob knob = ew_clock_knob(kind);
        if (!is_tuned(tuner, knob))
            continue;
        at_top &=
            wanted->knobs[knob] == tuner->levels[knob][tuner->loop.worker.levels[knob].count - 1];
        changes[kind] = wanted->knobs[knob] == tuner->applied.knobs[knob] ? 0 : wanted->knobs[knob];
        changed |= changes[kind] > 0;
    }
    tuner->applied = *wanted;
    if (is_tuned(tuner, EW_KNOB_THREADS))
        tuner->threads = (int)wanted->knobs[EW_KNOB_THREADS];
    if (changed && at_top)
        ew_clocks_restore(tuner->pins.clocks, &tuner->note);
    return !changed || at_top || ew_pins_set(&tuner->pins, changes, &tuner->note) == EW_OK;
}

/* Of the sensors that gave a figure in the first window which covered all that is tuned. So a card
 * that sleeps, or a counter of the memory that stands still, is passed over. */
static double joules_of(ew_autotuner *tuner, const ew_energy *energy) {
    unsigned needed = tuner->parts & EW_PART_CPU;
    for (ew_clock_kind kind = EW_CLOCK_GPU_CORE; kind < EW_CLOCK_KINDS; kind++)
        needed |= is_tuned(tuner, ew_clock_knob(kind)) ? EW_PART_GPU : 0;
    if (!tuner->members && (energy->covers & needed) == needed)
        tuner->members = energy->members;
    double joules = 0;
    for (size_t i = 0; tuner->parts && i < EW_MOST_SENSORS; i++)
        joules += tuner->members >> i & 1 ? energy->sensors[i].joules : 0;
    if (tuner->loop.worker.measured)
        return joules;
    return joules + ew_estimate_energy(tuner->allowed, energy->seconds, energy->cpu_seconds).joules;
}

static void take_turn(ew_autotuner *tuner) {
    ew_mark now;
    ew_energy energy;
    if (tuner->owner != getpid()) {
        tuner->due = INFINITY;
        return;
    }
    ew_meter_mark(tuner->meter, &now);
    ew_meter_between(tuner->meter, &tuner->from, &now, &energy);
    if (tuner->iterations > 0)
        ew_loop_turn(&tuner->loop,
                     (ew_loop_stretch){(double)(tuner->iterations - tuner->iterations_before),
                                       energy.seconds, joules_of(tuner, &energy)});
    bool blind = tuner->loop.blind_windows >= EW_MOST_BLIND_WINDOWS;
    if (blind) {
        tuner->parts = 0;
        begin_search(tuner);
        ew_error_format(
            &tuner->note,
            "a sensor gave no figures, so the tuning rests on the estimate and changes no clock");
    } else if (!apply(tuner)) {
        begin_search(tuner);
    }
    /* The time that a turn takes belongs to no setting. */
    if (tuner->loop.calibrating || tuner->loop.phase != EW_LOOP_MEASURING)
        ew_meter_mark(tuner->meter, &now);
    tuner->from = now;
    tuner->iterations_before = tuner->iterations;
    tuner->due = ew_clock_seconds() + tuner->loop.wait;
}

int ew_autotuner_mark(ew_autotuner *tuner) {
    if (ew_clock_seconds() >= tuner->due)
        take_turn(tuner);
    tuner->iterations++;
    return tuner->threads;
}

/* Without the lock, as where another rank has it, or without a guardian, the clocks stay. */
static ew_status open_clocks(ew_autotuner *tuner, ew_error *error) {
    EW_TRY(ew_clocks_new(&tuner->pins.clocks, error));
    ew_clocks *clocks = tuner->pins.clocks;
    bool usable = ew_clocks_count(clocks) && ew_clocks_acquire(clocks, &tuner->note) == EW_OK;
    bool settable = false;
    for (size_t i = 0; usable && i < ew_clocks_count(clocks); i++) {
        const char *refusal = ew_clocks_report(clocks, i).refusal;
        settable |= !refusal;
        if (refusal)
            ew_error_format(&tuner->note, "%s", refusal);
    }
    if (!ew_clocks_count(clocks))
        ew_error_format(&tuner->note, "this machine shows neither cpufreq nor a GPU's clocks");
    if (!settable || ew_clocks_guard(clocks, tuner->options.restorer, &tuner->note) != EW_OK) {
        ew_clocks_free(clocks);
        tuner->pins.clocks = NULL;
    }
    return EW_OK;
}

static ew_status open_tuner(ew_autotuner *tuner, ew_error *error) {
    ew_autotuner_options *options = &tuner->options;
    if (isnan(options->energy_weight))
        options->energy_weight = isfinite(options->max_slowdown) ? 1 : 0.5;
    if (!(options->energy_weight >= 0 && options->energy_weight <= 1 &&
          options->max_slowdown >= 0 && options->threads >= 0))
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "--energy-weight is from 0 to 1, and neither --max-slowdown nor --threads is negative");
    tuner->allowed = ew_allowed_threads();
    options->threads = options->threads ? options->threads : tuner->allowed;
    tuner->loop =
        (ew_loop){.energy_weight = options->energy_weight, .max_slowdown = options->max_slowdown};
    ew_clocks_recover(&(ew_journal_report){0}, &tuner->note);
    EW_TRY(ew_meter_new(NULL, &tuner->meter, error));
    for (size_t i = 0; i < ew_meter_sensor_count(tuner->meter); i++)
        if (ew_meter_sensor(tuner->meter, i).counted)
            tuner->parts |= ew_meter_sensor(tuner->meter, i).parts;
    if (options->set_clocks)
        EW_TRY(open_clocks(tuner, error));
    EW_TRY(ew_meter_start(tuner->meter, error));
    return begin_search(tuner) ? EW_OK : EW_FAIL_MEMORY(error);
}

ew_status ew_autotuner_new(const ew_autotuner_options *options, ew_autotuner **tuner,
                           ew_error *error) {
    if (!(*tuner = calloc(1, sizeof **tuner)))
        return EW_FAIL_MEMORY(error);
    (*tuner)->options = options ? *options : ew_autotuner_defaults();
    (*tuner)->owner = getpid();
    ew_status status = open_tuner(*tuner, error);
    if (status != EW_OK) {
        ew_autotuner_free(*tuner);
        *tuner = NULL;
    }
    return status;
}

ew_status ew_autotuner_stop(ew_autotuner *tuner, ew_error *error) {
    ew_status status = tuner->pins.clocks ? ew_clocks_restore(tuner->pins.clocks, error) : EW_OK;
    ew_clocks_free(tuner->pins.clocks);
    ew_meter_free(tuner->meter);
    tuner->pins.clocks = NULL;
    tuner->meter = NULL;
    tuner->due = INFINITY;
    return status;
}

void ew_autotuner_free(ew_autotuner *tuner) {
    if (!tuner)
        return;
    ew_autotuner_stop(tuner, NULL);
    ew_loop_free(&tuner->loop);
    free(tuner);
}

ew_autotuner_report ew_autotuner_get_report(const ew_autotuner *tuner) {
    const ew_loop *loop = &tuner->loop;
    ew_duty duty = {.setting = loop->setting};
    if (loop->planner)
        ew_planner_duties(loop->planner, &duty);
    for (ew_knob knob = 0; knob < EW_KNOBS; knob++)
        duty.setting.knobs[knob] *= is_tuned(tuner, knob);
    return (ew_autotuner_report){.setting = duty.setting,
                                 .iterations = tuner->iterations,
                                 .trials = loop->earlier_trials + loop->account.trials,
                                 .searches = loop->searches,
                                 .saving = loop->account.saving,
                                 .slowdown = loop->account.slowdown,
                                 .estimated = !loop->worker.measured,
                                 .note = *tuner->note.message ? tuner->note.message : NULL};
}
