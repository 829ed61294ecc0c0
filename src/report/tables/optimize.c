/* The tables of --out. Numbers have the digits that read back exactly. */
#include <inttypes.h>
#include <math.h>

#include "base/error.h"
#include "base/strings/number.h"
#include "report/tables/csv.h"

static void write_numbers(const double *values, size_t count, FILE *stream) {
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            fputc(',', stream);
        fputs(isnan(values[i]) ? "nan" : ew_format_double(values[i]).text, stream);
    }
}

static void write_names(char letter, size_t count, bool first, FILE *stream) {
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%s%c%zu", first && i == 0 ? "" : ",", letter, i + 1);
}

static void write_solutions(const void *subject, FILE *stream) {
    const ew_optimum *optimum = subject;
    write_names('f', optimum->objectives, true, stream);
    fputs(optimum->constraints ? ",violation" : "", stream);
    write_names('x', optimum->variables, false, stream);
    for (size_t i = 0; i < optimum->count; i++) {
        const ew_solution *solution = &optimum->solutions[i];
        fputc('\n', stream);
        write_numbers(solution->f, optimum->objectives, stream);
        if (optimum->constraints)
            fprintf(stream, ",%s", ew_format_double(solution->violation).text);
        fputc(',', stream);
        write_numbers(solution->x, optimum->variables, stream);
    }
    fputc('\n', stream);
}

static void write_history(const void *subject, FILE *stream) {
    const ew_optimum *optimum = subject;
    fprintf(stream, "evaluations,%s\n", optimum->objectives > 1 ? "hypervolume" : "best");
    for (const ew_milestone *at = optimum->history; at < optimum->history + optimum->history_count;
         at++)
        fprintf(stream, "%" PRIu64 ",%s\n", at->evaluations,
                isnan(at->value) ? "" : ew_format_double(at->value).text);
}

ew_status ew_optimum_save(const ew_optimum *optimum, const char *folder, ew_error *error) {
    EW_TRY(ew_csv_save(write_solutions, optimum, folder, "solutions.csv", error));
    return ew_csv_save(write_history, optimum, folder, "history.csv", error);
}

typedef struct evaluated_points {
    ew_optimize_problem problem;
    const double *outputs;
    size_t count;
} evaluated_points;

static void write_values(const void *subject, FILE *stream) {
    const evaluated_points *points = subject;
    size_t width = (size_t)points->problem.objectives + points->problem.constraints;
    write_names('f', points->problem.objectives, true, stream);
    write_names('g', points->problem.constraints, false, stream);
    fputc('\n', stream);
    for (size_t i = 0; i < points->count; i++) {
        write_numbers(points->outputs + i * width, width, stream);
        fputc('\n', stream);
    }
}

ew_status ew_values_save(const ew_optimize_problem *problem, const double *outputs, size_t count,
                         const char *folder, ew_error *error) {
    evaluated_points points = {ew_completed_problem(problem), outputs, count};
    return ew_csv_save(write_values, &points, folder, "values.csv", error);
}
