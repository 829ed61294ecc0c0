/* What a search found, for people. */
#include <inttypes.h>

#include "base/memory.h"
#include "cli/optimize/job.h"
#include "io/text.h"

enum { SHOWN_VARIABLES = 30, VARIABLES_A_LINE = 5, SHOWN_POINTS = 11 };

static void print_best(const optimize_job *job, const ew_solution *best) {
    const ew_optimize_problem *problem = &job->problem;
    size_t shown = ew_min(problem->variables, SHOWN_VARIABLES), on_bounds = 0;
    printf("f = %.12g\nx =", *best->f);
    for (size_t i = 0; i < shown; i++)
        printf(problem->integer && problem->integer[i] ? "%s %.0f" : "%s %.10g",
               i > 0 && i % VARIABLES_A_LINE == 0 ? "\n   " : "", best->x[i]);
    if (shown < problem->variables)
        printf("\n    and %zu more, which --json and --out give", problem->variables - shown);
    putchar('\n');
    for (size_t i = 0; i < problem->variables; i++) {
        double near = 1e-9 * (problem->upper[i] - problem->lower[i]);
        on_bounds += best->x[i] - problem->lower[i] < near || problem->upper[i] - best->x[i] < near;
    }
    if (on_bounds)
        printf("%zu variable%s on a bound.\n", on_bounds, on_bounds == 1 ? " lies" : "s lie");
}

static void print_front(const ew_optimum *optimum) {
    size_t shown = ew_min(optimum->count, SHOWN_POINTS);
    printf("The front has %zu point%s%s:\n", optimum->count, ew_plural(optimum->count),
           shown < optimum->count ? "; --json and --out give them all. Some are" : "");
    for (size_t axis = 0; axis < optimum->objectives; axis++)
        printf("%*s%zu", axis < 9 ? 13 : 12, "f", axis + 1);
    for (size_t i = 0; i < shown; i++) {
        const double *values =
            optimum->solutions[i * (optimum->count - 1) / ew_max(1, shown - 1)].f;
        for (size_t axis = 0; axis < optimum->objectives; axis++)
            printf("%s%14.6g", axis ? "" : "\n", values[axis]);
    }
    putchar('\n');
    if (!optimum->reference)
        return;
    printf("Its hypervolume is %s%.6g, up to", optimum->hypervolume_is_exact ? "" : "about ",
           optimum->hypervolume);
    for (size_t axis = 0; axis < optimum->objectives; axis++)
        printf("%s %.6g", axis ? "," : "", optimum->reference[axis]);
    puts(".");
}

void print_optimum(const optimize_job *job, const ew_optimum *optimum) {
    static const char *const endings[] = {[EW_STOP_EVALUATIONS] = "used up its evaluations",
                                          [EW_STOP_TIME] = "ran out of time",
                                          [EW_STOP_STALL] = "stalled",
                                          [EW_STOP_EXHAUSTED] = "had nothing left to try",
                                          [EW_STOP_INTERRUPTED] = "was interrupted",
                                          [EW_STOP_TARGET] = "reached its target",
                                          [EW_STOP_GENERATIONS] = "reached its last generation"};
    const ew_optimize_options *options = &optimum->options;
    if (!optimum->feasible)
        printf("No point met the constraints. The nearest exceeds them by %.6g in all.\n",
               optimum->solutions->violation);
    if (optimum->objectives == 1)
        print_best(job, optimum->solutions);
    else
        print_front(optimum);
    printf("\nThe search (%s, %u island%s of %u) %s after %" PRIu64 " generation%s.\n",
           options->algorithm, options->islands, ew_plural(options->islands), options->population,
           endings[optimum->stop], optimum->generations, ew_plural(optimum->generations));
    print_search_run(&job->run);
}

void print_command_failures(const ew_command_report *command) {
    if (command->crashes || command->timeouts || command->bad_answers)
        fprintf(stderr,
                "evowatt: warning: the command had %" PRIu64 " crash%s, %" PRIu64
                " time-out%s and %" PRIu64 " bad answer%s; %" PRIu64
                " point%s failed on every try.\n",
                command->crashes, command->crashes == 1 ? "" : "es", command->timeouts,
                ew_plural(command->timeouts), command->bad_answers, ew_plural(command->bad_answers),
                command->lost_points, ew_plural(command->lost_points));
}
