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

static void write_variable_names(const ew_variable *described, size_t count, FILE *stream) {
    if (!described || !described->name)
        write_names('x', count, false, stream);
    for (size_t i = 0; described && described->name && i < count; i++) {
        fputc(',', stream);
        ew_csv_write_text(stream, described[i].name);
    }
}

static void write_point(const ew_variable *described, const double *x, size_t count, FILE *stream) {
    for (size_t i = 0; i < count; i++) {
        const char *category = ew_category_of(described, i, x[i]);
        fputc(',', stream);
        if (category)
            ew_csv_write_text(stream, category);
        else
            write_numbers(x + i, 1, stream);
    }
}

static void write_output_names(const ew_optimize_problem *problem, FILE *stream) {
    write_names('f', problem->objectives, true, stream);
    write_names('g', problem->constraints - problem->equalities, false, stream);
    write_names('h', problem->equalities, false, stream);
}

static void write_solutions(const void *subject, FILE *stream) {
    const ew_optimum *optimum = subject;
    write_names('f', optimum->objectives, true, stream);
    fputs(optimum->constraints ? ",violation" : "", stream);
    write_variable_names(optimum->described, optimum->variables, stream);
    for (size_t i = 0; i < optimum->count; i++) {
        const ew_solution *solution = &optimum->solutions[i];
        fputc('\n', stream);
        write_numbers(solution->f, optimum->objectives, stream);
        if (optimum->constraints)
            fprintf(stream, ",%s", ew_format_double(solution->violation).text);
        write_point(optimum->described, solution->x, optimum->variables, stream);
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
    write_output_names(&points->problem, stream);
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

typedef struct evaluation_log {
    ew_optimize_problem problem;
    const ew_optimizer *optimizer;
} evaluation_log;

static void write_evaluations(const void *subject, FILE *stream) {
    const evaluation_log *all = subject;
    const ew_optimize_problem *problem = &all->problem;
    fputs("evaluation,", stream);
    write_output_names(problem, stream);
    write_variable_names(problem->described, problem->variables, stream);
    for (ew_evaluation each = {0}; ew_optimizer_evaluation(all->optimizer, &each);) {
        fprintf(stream, "\n%" PRIu64 ",", each.number);
        write_numbers(each.outputs, (size_t)problem->objectives + problem->constraints, stream);
        write_point(problem->described, each.x, problem->variables, stream);
    }
    fputc('\n', stream);
}

ew_status ew_evaluations_save(const ew_optimize_problem *problem, const ew_optimizer *optimizer,
                              const char *folder, ew_error *error) {
    if (!ew_optimizer_evaluation(optimizer, &(ew_evaluation){0}))
        return EW_OK;
    evaluation_log all = {ew_completed_problem(problem), optimizer};
    return ew_csv_save(write_evaluations, &all, folder, "evaluations.csv", error);
}
