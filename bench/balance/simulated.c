/* bench/run balance [cases|family|cost]: the balancer on simulated workers, beside the rule of
 * Acosta et al. and that rule damped by half; and what an update costs. */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "tests/balance/simulator.h"

/* The constants were tuned on seeds below these. */
enum { FIRST_SEED = 10000, NOISY_RUNS = 50, REPEATS = 5 };

static void print_cases(void) {
    puts("| Case | Balancer | Authors' rule | Damped | Target |\n|---|---|---|---|---|");
    for (const target *one = targets; one < targets + TARGETS; one++) {
        printf("| %s ", one->scenario.name);
        for (rule_kind rule = 0; rule < RULE_KINDS; rule++) {
            scenario setting = one->scenario;
            int runs = setting.noise ? NOISY_RUNS : 1;
            double time = 0, moved = 0;
            for (int run = 0; run < runs; run++) {
                setting.seed = FIRST_SEED + (uint64_t)run;
                outcome got = simulate(&setting, rule);
                time += got.time / runs;
                moved += got.moved / runs;
            }
            printf("| %.3f, %.1f ", time, moved);
        }
        printf("| %.3f, %.1f |\n", one->time, one->moved);
    }
}

static void print_family_row(int workers, int cases) {
    double time[RULE_KINDS] = {0}, moved[RULE_KINDS] = {0}, ending = 0;
    int lost = 0;
    for (int index = 0; index < cases; index++) {
        scenario setting = random_scenario(FIRST_SEED + (uint64_t)index, workers);
        outcome got[RULE_KINDS];
        for (rule_kind rule = 0; rule < RULE_KINDS; rule++) {
            got[rule] = simulate(&setting, rule);
            time[rule] += log(got[rule].time) / cases;
            moved[rule] += got[rule].moved / cases;
        }
        ending += log(got[BALANCER].ending) / cases;
        lost += got[BALANCER].time > 1.05 * fmin(got[AUTHORS].time, got[DAMPED].time);
    }
    printf("| %d | %d ", workers, cases);
    for (rule_kind rule = 0; rule < RULE_KINDS; rule++)
        printf("| %.3f, %.1f ", exp(time[rule]), moved[rule]);
    printf("| %.3f | %d |\n", exp(ending), lost);
}

static void print_family(void) {
    static const int rows[][2] = {{2, 200}, {4, 200},  {8, 200},  {16, 200},
                                  {64, 60}, {256, 30}, {1024, 15}};
    puts("| Workers | Cases | Balancer | Authors' rule | Damped | Balancer's last tenth | Lost by "
         "5% |");
    puts("|---|---|---|---|---|---|---|");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        print_family_row(rows[i][0], rows[i][1]);
}

/* The runs are identical, so the least of each figure is the one that the system disturbed least.
 */
static outcome time_updates(const scenario *setting) {
    outcome least = simulate(setting, BALANCER);
    for (int repeat = 1; repeat < REPEATS; repeat++) {
        outcome got = simulate(setting, BALANCER);
        least.mean_update_seconds = fmin(least.mean_update_seconds, got.mean_update_seconds);
        least.longest_update_seconds =
            fmin(least.longest_update_seconds, got.longest_update_seconds);
    }
    return least;
}

static void print_cost(void) {
    puts("| Workers | Steady, mean µs | Restless, mean µs | Restless, longest µs "
         "|\n|---|---|---|---|");
    for (int workers = 4; workers <= 1024; workers *= 4) {
        scenario steady = {.items = 1000 * (size_t)workers, .workers = workers, .iterations = 60};
        scenario restless = steady;
        restless.costs = HOT_SPOT;
        restless.centre = 0.6;
        restless.trouble = DRIFTS;
        restless.noise = 0.05;
        outcome hard = time_updates(&restless);
        printf("| %d | %.1f | %.1f | %.1f |\n", workers,
               1e6 * time_updates(&steady).mean_update_seconds, 1e6 * hard.mean_update_seconds,
               1e6 * hard.longest_update_seconds);
    }
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*print)(void);
    } tables[] = {{"cases", print_cases}, {"family", print_family}, {"cost", print_cost}};
    bool printed = false;
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        if (count == 1 || (count == 2 && strcmp(arguments[1], tables[i].name) == 0)) {
            tables[i].print();
            putchar('\n');
            printed = true;
        }
    if (!printed)
        fputs("usage: bench/run balance [cases|family|cost]\n", stderr);
    return printed ? 0 : 2;
}
