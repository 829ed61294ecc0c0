#include "replay.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/external/folders.h"
#include "energy/tune/tuner.h"
#include "kernels/random.h"
#include "runtime/governor/loop.h"

enum { MOST_LEVELS = 32, CONFIRMING_RUNS = 5 };
/* Each iteration is this long at the highest setting, and so a window of its own. */
static const double ITERATION_SECONDS = 10;

typedef struct player {
    const replay *table;
    ew_random random;
    double levels[EW_KNOBS][MOST_LEVELS];
    size_t counts[EW_KNOBS];
    ew_knob knobs[EW_KNOBS]; /* of the parameters */
} player;

static player start(const replay *table) {
    player own = {table, .random = ew_random_stream(table->seed, 0, 0, 0)};
    for (int knob = 0; knob < EW_KNOBS; knob++)
        for (const ew_sample *row = table->rows; row < table->rows + table->count; row++)
            if (row->setting.knobs[knob] >
                (own.counts[knob] ? own.levels[knob][own.counts[knob] - 1] : 0))
                own.levels[knob][own.counts[knob]++] = row->setting.knobs[knob];
    return own;
}

static double noisy(player *own, double value) {
    double a = (ew_random_below(&own->random, 1 << 30) + 0.5) / (1 << 30);
    double b = (ew_random_below(&own->random, 1 << 30) + 0.5) / (1 << 30);
    return value * (1 + own->table->noise * sqrt(-2 * log(a)) * cos(2 * M_PI * b));
}

static size_t place_of(const replay *table, const ew_setting *setting) {
    for (size_t place = 0; place < table->count; place++) {
        bool same = true;
        for (int knob = 0; knob < EW_KNOBS; knob++)
            same &= table->rows[place].setting.knobs[knob] == setting->knobs[knob];
        if (same)
            return place;
    }
    abort(); /* the tuner asked for a setting that does not exist */
}

static const ew_sample *fastest_of(const ew_sample *rows, size_t count) {
    const ew_sample *fastest = rows;
    for (size_t i = 0; i < count; i++)
        fastest = rows[i].seconds < fastest->seconds ? &rows[i] : fastest;
    return fastest;
}

static double cost_of(const replay *table, const ew_sample *row, const ew_sample *fastest) {
    return (1 - table->energy_weight) * row->seconds / fastest->seconds +
           table->energy_weight * row->seconds * row->watts / (fastest->seconds * fastest->watts);
}

static replayed judge(const replay *table, const ew_sample *rows, size_t place) {
    const ew_sample *fastest = fastest_of(rows, table->count);
    double least = INFINITY;
    for (size_t i = 0; i < table->count; i++)
        if (rows[i].seconds <= fastest->seconds * (1 + table->max_slowdown))
            least = fmin(least, cost_of(table, &rows[i], fastest));
    return (replayed){.regret = cost_of(table, &rows[place], fastest) / least - 1,
                      .slowdown = rows[place].seconds / fastest->seconds - 1};
}

static size_t find_row(const player *own, const ew_tune_result *tuning, const ew_setting *given) {
    ew_setting setting = given ? *given : tuning->highest;
    for (size_t i = 0; i < tuning->samples.parameter_count; i++)
        setting.knobs[own->knobs[i]] =
            own->levels[own->knobs[i]][own->counts[own->knobs[i]] - 1 - setting.picks[i]];
    return place_of(own->table, &setting);
}

static ew_status run(const ew_tune_result *tuning, const ew_setting *setting, ew_energy *energy,
                     void *user, ew_error *error) {
    (void)error;
    player *own = user;
    const ew_sample *row = &own->table->rows[find_row(own, tuning, setting)];
    *energy = (ew_energy){.seconds = noisy(own, row->seconds), .members = 1};
    energy->sensors[0].joules = energy->seconds * noisy(own, row->watts);
    return EW_OK;
}

replayed replay_tune(const replay *table, bool as_parameters) {
    player own = start(table);
    char digits[EW_KNOBS][MOST_LEVELS][16];
    const char *values[EW_KNOBS][MOST_LEVELS];
    ew_parameter parameters[EW_KNOBS];
    ew_meter *meter;
    if (ew_meter_new(&(ew_meter_options){.no_drivers = true}, &meter, NULL) != EW_OK)
        abort();
    ew_tune_options options = {
        .goal = {table->energy_weight, table->max_slowdown, .deadline = INFINITY},
        .confirm = CONFIRMING_RUNS,
        .meter = meter,
        .run = run,
        .user = &own,
        .parameters = parameters};
    for (ew_knob knob = 0; as_parameters && knob < EW_KNOBS; knob++) {
        for (size_t i = 0; i < own.counts[knob]; i++) {
            snprintf(digits[knob][i], sizeof digits[knob][i], "%g",
                     own.levels[knob][own.counts[knob] - 1 - i]);
            values[knob][i] = digits[knob][i];
        }
        own.knobs[options.parameter_count] = knob;
        parameters[options.parameter_count] = (ew_parameter){
            .name = ew_knob_name(knob), .values = values[knob], .count = own.counts[knob]};
        options.parameter_count += own.counts[knob] > 0;
    }
    ew_tune_state *tuner;
    if (ew_tune_start(&options, &tuner, NULL) != EW_OK)
        abort();
    /* In place of the levels that real clocks would offer. */
    for (ew_knob knob = 0; !as_parameters && knob < EW_KNOBS; knob++)
        for (size_t i = 0; i < own.counts[knob]; i++)
            tuner->levels[knob].values[tuner->levels[knob].count++] = own.levels[knob][i];
    if (ew_tune_conduct(tuner, NULL) != EW_OK)
        abort();
    const ew_tune_result *result = &tuner->result;
    replayed made = judge(table, table->rows, find_row(&own, result, &result->choice));
    made.trials = result->samples.count;
    made.runs = result->runs;
    made.sweep_trials = 2 * (double)table->count;
    made.sweep_runs = made.sweep_trials + 1 + 2 * CONFIRMING_RUNS;
    ew_tune_result_free(&tuner->result);
    ew_meter_free(meter);
    return made;
}

replayed replay_loop(const replay *table, size_t iterations) {
    player own = start(table);
    ew_loop loop = {.worker.measured = true,
                    .energy_weight = table->energy_weight,
                    .max_slowdown = table->max_slowdown};
    for (int knob = 0; knob < EW_KNOBS; knob++)
        loop.worker.levels[knob] = (ew_levels){own.levels[knob], own.counts[knob]};
    if (!ew_loop_start(&loop))
        abort();
    replayed made = {0};
    double scale = ITERATION_SECONDS / table->rows[table->count - 1].seconds;
    ew_loop_stretch stretch = {0};
    for (size_t i = 0; i < iterations; i++) {
        const ew_sample *rows =
            table->later_rows && 2 * i >= iterations ? table->later_rows : table->rows;
        size_t place = place_of(table, &loop.setting);
        replayed one = judge(table, rows, place);
        made.regret += one.regret / (double)iterations;
        made.slowdown += one.slowdown / (double)iterations;
        double seconds = noisy(&own, scale * rows[place].seconds);
        stretch.iterations++;
        stretch.seconds += seconds;
        stretch.joules += seconds * noisy(&own, rows[place].watts);
        if (stretch.seconds >= loop.wait) {
            ew_loop_turn(&loop, stretch);
            stretch = (ew_loop_stretch){0};
        }
    }
    made.trials = loop.earlier_trials + loop.account.trials;
    made.searches = loop.searches;
    ew_loop_free(&loop);
    return made;
}

void make_replay_machine(const char *folder) {
    static const char *const files[][2] = {
        {"name", "amdgpu"}, {"in1_label", "vddnb"}, {"power1_input", "1"}};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/class/hwmon/hwmon0/%s", folder, files[i][0]);
        ew_make_folders_of(path, 0777);
        FILE *file = fopen(path, "we");
        if (!file || fputs(files[i][1], file) < 0 || fclose(file) != 0)
            abort();
    }
    setenv("EVOWATT_SYSFS", folder, 1);
}
