#include <stdlib.h>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/search/table_job.h"

static const char USAGE[] =
    "Usage: evowatt score TABLE --subsets FILE [--target COL] [OPTIONS]\n\n"
    "Prints the fitness of each subset on all rows, one per line; lower is better. With --fitness\n"
    "error, that is the leave-one-out k-NN error rate. A subset that was chosen on the same rows\n"
    "scores too well; 'evowatt select' gives held-out scores.\n";

static const option_spec score_options[] = {
    {"subsets", "FILE", OPTION_TEXT, 0,
     "one subset per line, as feature names separated by commas"},
    {0}};

static const option_spec keep_options[] = {
    {"keep", "COLS", OPTION_LIST, offsetof(table_job, reading.keep),
     "keep these features even if they resemble an ID or the target"},
    {0}};

static ew_status print_scores(const table_job *job, const double *scores, size_t count,
                              ew_error *error) {
    bool pairs =
        ew_fitness_for(ew_dataset_table(job->dataset), job->fitness.kind) == EW_FITNESS_KMEANS;
    if (!job->run.json) {
        for (size_t i = 0; i < count * (pairs ? 2 : 1); i++)
            printf("%.7g%c", scores[i], pairs && i % 2 == 0 ? '\t' : '\n');
        return EW_OK;
    }
    ew_report *report;
    EW_TRY(ew_report_of_scores(job->dataset, job->fitness.kind, scores, count, job->run.report,
                               &report, error));
    EW_TRY(add_arguments(report, error));
    print_document(report);
    return EW_OK;
}

static ew_status score_subsets(table_job *job, const ew_subset_list *subsets, double *scores,
                               ew_error *error) {
    begin_work(&job->run);
    ew_status status = ew_score(job->run.runtime, ew_dataset_table(job->dataset), &job->fitness,
                                subsets->features, subsets->starts, subsets->count, scores, error);
    EW_TRY(end_table_work(job, status, error));
    return print_scores(job, scores, subsets->count, error);
}

static ew_status score_file(table_job *job, const char *path, ew_error *error) {
    ew_subset_list subsets;
    EW_TRY(ew_subset_list_read(path, job->dataset, &subsets, error));
    double *scores = calloc(2 * subsets.count + 1, sizeof *scores);
    ew_status status = scores ? score_subsets(job, &subsets, scores, error) : EW_FAIL_MEMORY(error);
    free(scores);
    ew_subset_list_free(&subsets);
    return status;
}

static ew_status score(table_job *job, const char *table, const char *subsets, ew_error *error) {
    if (!subsets)
        return EW_FAIL(error, EW_BAD_INPUT, "score needs --subsets FILE, with one subset per line");
    EW_TRY(open_table_job(job, table, error));
    return score_file(job, subsets, error);
}

ew_status command_score(int count, char **arguments, ew_error *error) {
    /* Nothing is validated here, so no class is too small. */
    table_job job = {.reading.min_class_rows = 1};
    const char *subsets = NULL;
    const option_group groups[] = {
        {"Subsets", score_options, (void *)&subsets}, {"The table", table_options, &job},
        {"The columns", keep_options, &job},          {"The fitness", fitness_options, &job},
        {"The run", machine_options, &job.run},       {0}};
    command_line line = {
        .usage = USAGE, .groups = groups, .rule = OPERANDS_ONE, .operand_name = "table"};
    ew_status status = parse_command_line(&line, count, arguments, error);
    if (status == EW_OK && !line.helped)
        status = score(&job, line.operands[0], subsets, error);
    close_table_job(&job);
    ew_arena_free(&line.lists);
    return status;
}
