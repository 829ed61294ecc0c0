/* bench_replay [held-out|tuning [PART]]: both tuners on recorded sweeps, with 2% of noise. The
 * tasks at odd places served to tune the constants; the default is the others. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "evowatt/experiments.h"
#include "tests/plan/replay.h"

static const char *const FILES[] = {"a100_fp32", "cpu_nornir5", "gtx1080ti", "gtx980_low",
                                    "p100",      "v100",        "zeus_a40",  "zeus_v100"};
static const char *const PARTS[] = {"tune", "knobs", "loop"};
static const struct goal {
    double weight, slowdown;
} GOALS[] = {{0.5, INFINITY}, {1, INFINITY}, {1, 0.1}};
enum { TUNE, KNOBS, LOOP, LEAST_REPLAYS = 40, ITERATIONS = 1000 };

/* A model keeps its samples in order. Beside threads, the files' core clock is the CPU's. */
static ew_model *load(const char *name) {
    char path[4096];
    ew_sample_file *file;
    ew_model *model = NULL;
    ew_error error;
    snprintf(path, sizeof path, "%s/%s.csv", TABLES, name);
    if (ew_samples_read(path, &file, &error) != EW_OK ||
        ew_model_fit(ew_sample_file_samples(file), EW_FORM_LINEAR, &model, &error) != EW_OK)
        fprintf(stderr, "%s\n", error.message);
    ew_sample_file_free(file);
    return model;
}

static replay table_of(const ew_samples *samples, size_t task) {
    replay table = {.noise = 0.02};
    for (size_t i = 0; i < samples->count; i++)
        if (samples->rows[i].task == task && table.count++ == 0)
            table.rows = &samples->rows[i];
    return table;
}

typedef struct totals {
    double count, regret, worst, within, too_slow, trials, runs;
} totals;

static totals replay_file(const ew_samples *samples, size_t first, int part, struct goal goal) {
    totals all = {0};
    for (uint64_t seed = 1; all.count < LEAST_REPLAYS && first < samples->task_count; seed++) {
        for (size_t task = first; task < samples->task_count; task += 2) {
            replay table = table_of(samples, task);
            table.energy_weight = goal.weight, table.max_slowdown = goal.slowdown;
            table.seed = 1000 * seed + task;
            replayed made =
                part == LOOP ? replay_loop(&table, ITERATIONS) : replay_tune(&table, part == KNOBS);
            all.count++;
            all.regret += made.regret;
            all.worst = fmax(all.worst, made.regret);
            all.within += made.regret <= (part == LOOP ? 0.03 : 0.02);
            all.too_slow = fmax(all.too_slow, made.slowdown);
            all.trials += (double)made.trials / (part == LOOP ? 1 : made.sweep_trials / 100);
            all.runs += 100 * (double)made.runs / made.sweep_runs;
        }
    }
    return all;
}

static void print_row(const char *name, const ew_samples *samples, size_t first, int part) {
    totals all = {0};
    printf("| %s | %zu |", name, table_of(samples, 0).count);
    for (size_t i = 0; i < sizeof GOALS / sizeof *GOALS; i++) {
        totals own = replay_file(samples, first, part, GOALS[i]);
        printf(" %.1f, %.1f, %.0f |", 100 * own.regret / own.count, 100 * own.worst,
               100 * own.within / own.count);
        all.count += own.count, all.trials += own.trials, all.runs += own.runs;
        all.too_slow = own.too_slow;
    }
    printf(" %.0f | %.0f |", 100 * all.too_slow, all.trials / all.count);
    if (part != LOOP)
        printf(" %.0f |", all.runs / all.count);
    putchar('\n');
}

int main(int count, char **arguments) {
    size_t first = count > 1 && strcmp(arguments[1], "tuning") == 0;
    make_replay_machine(MACHINE);
    for (int part = TUNE; part <= LOOP; part++) {
        if (count > 2 && strcmp(arguments[2], PARTS[part]) != 0)
            continue;
        printf("\nReplay of %s. Percent over the best cost: mean, worst, and replays within %d%%\n"
               "| File | Settings | W = 0.5 | W = 1 | Within 10%% of the time | Its worst slowdown "
               "| %s |\n",
               PARTS[part], part == LOOP ? 3 : 2,
               part == LOOP ? "Trials" : "Trials, % of a sweep's | All runs, %");
        for (size_t i = 0; i < sizeof FILES / sizeof *FILES; i++) {
            ew_model *model = load(FILES[i]);
            if (!model)
                return 1;
            if (first < ew_model_samples(model)->task_count)
                print_row(FILES[i], ew_model_samples(model), first, part);
            ew_model_free(model);
        }
    }
    return 0;
}
