/* The tables of --out. Numbers have the digits that read back exactly. */
#include <inttypes.h>
#include <math.h>

#include "base/atomic_file.h"
#include "base/error.h"
#include "cli/optimize/job.h"
#include "io/number.h"

static const char SOLUTIONS[] = "solutions.csv", HISTORY[] = "history.csv", VALUES[] = "values.csv";
const char *const OPTIMIZE_OUTPUTS[] = {SOLUTIONS, HISTORY, VALUES, NULL};

static void write_numbers(const double *values, size_t count, char separator, FILE *stream) {
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            fputc(separator, stream);
        fputs(isnan(values[i]) ? "nan" : ew_format_double(values[i]).text, stream);
    }
}

static void write_names(char letter, size_t count, bool first, FILE *stream) {
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%s%c%zu", first && i == 0 ? "" : ",", letter, i + 1);
}

static void write_solutions(const ew_optimum *optimum, FILE *stream) {
    write_names('f', optimum->objectives, true, stream);
    fputs(optimum->constraints ? ",violation" : "", stream);
    write_names('x', optimum->variables, false, stream);
    for (size_t i = 0; i < optimum->count; i++) {
        const ew_solution *solution = &optimum->solutions[i];
        fputc('\n', stream);
        write_numbers(solution->f, optimum->objectives, ',', stream);
        if (optimum->constraints)
            fprintf(stream, ",%s", ew_format_double(solution->violation).text);
        fputc(',', stream);
        write_numbers(solution->x, optimum->variables, ',', stream);
    }
    fputc('\n', stream);
}

ew_status write_optimum(const optimize_job *job, const ew_optimum *optimum, ew_error *error) {
    char path[PATH_MAX];
    ew_atomic_file file;
    EW_TRY(ew_atomic_file_open(&file, staged_path(&job->folder, SOLUTIONS, path), error));
    write_solutions(optimum, file.stream);
    EW_TRY(ew_atomic_file_commit(&file, error));
    EW_TRY(ew_atomic_file_open(&file, staged_path(&job->folder, HISTORY, path), error));
    fprintf(file.stream, "evaluations,%s\n", optimum->objectives > 1 ? "hypervolume" : "best");
    for (const ew_milestone *at = optimum->history; at < optimum->history + optimum->history_count;
         at++)
        fprintf(file.stream, "%" PRIu64 ",%s\n", at->evaluations,
                isnan(at->value) ? "" : ew_format_double(at->value).text);
    return ew_atomic_file_commit(&file, error);
}

void print_values(const optimize_job *job, const double *outputs, char separator, FILE *stream) {
    size_t width = (size_t)job->problem.objectives + job->problem.constraints;
    for (size_t i = 0; i < job->points.count; i++) {
        write_numbers(outputs + i * width, width, separator, stream);
        fputc('\n', stream);
    }
}

ew_status write_values(const optimize_job *job, const double *outputs, ew_error *error) {
    char path[PATH_MAX];
    ew_atomic_file file;
    EW_TRY(ew_atomic_file_open(&file, staged_path(&job->folder, VALUES, path), error));
    write_names('f', job->problem.objectives, true, file.stream);
    write_names('g', job->problem.constraints, false, file.stream);
    fputc('\n', file.stream);
    print_values(job, outputs, ',', file.stream);
    return ew_atomic_file_commit(&file, error);
}
