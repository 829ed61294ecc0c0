#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/strings/notes.h"
#include "cli/commands.h"
#include "cli/folder.h"
#include "cli/search/table_job.h"

static const char USAGE[] =
    "Usage: evowatt apply RUN TABLE [OPTIONS]\n\n"
    "Predicts the rows of TABLE with the model that 'evowatt select --out RUN' stored, and scores\n"
    "the predictions if TABLE has the target. RUN may also be the model file. Columns are matched\n"
    "by name. Without --out or --json, the predictions go to standard output as CSV, and the\n"
    "scores to standard error.\n";

static const char *const OUTPUTS[] = {"predictions.csv", NULL};

typedef struct apply_job {
    table_job table;
    const char *model_name;
    bool new_sites, rescale, same_units;
    output_folder folder;
    ew_panel_file *file;
    ew_predictions *prediction;
} apply_job;

static const option_spec apply_options[] = {
    {"model", "NAME", OPTION_TEXT, offsetof(apply_job, model_name),
     "the run's own model (default), or linear"},
    {"rescale", NULL, OPTION_FLAG, offsetof(apply_job, rescale),
     "give each feature its training mean and standard deviation"},
    {"same-units", NULL, OPTION_FLAG, offsetof(apply_job, same_units),
     "skip the check for features in other units"},
    {"allow-new-sites", NULL, OPTION_FLAG, offsetof(apply_job, new_sites),
     "accept a new batch or site, and apply the mean correction"},
    {"out", "DIR", OPTION_TEXT, offsetof(apply_job, folder.path),
     "write predictions.csv and the result there"},
    {"overwrite", NULL, OPTION_FLAG, offsetof(apply_job, folder.overwrite),
     "replace the predictions in DIR"},
    {0}};

static ew_status save(const apply_job *job, const ew_report *report, ew_error *error) {
    ew_status status = stage_result(&job->folder, report, error);
    if (status == EW_OK)
        status =
            ew_predictions_save(job->table.dataset, job->prediction, job->folder.staging, error);
    EW_TRY(publish_folder(&job->folder, status, error));
    if (!job->table.run.quiet)
        fprintf(stderr, "Wrote predictions.csv, result.json and report.html to %s.\n",
                ew_show_path(job->folder.path).text);
    return EW_OK;
}

static ew_status deliver(const apply_job *job, ew_error *error) {
    const search_run *run = &job->table.run;
    bool as_csv = !run->json && !job->folder.path;
    if (as_csv) {
        ew_predictions_write_csv(job->table.dataset, job->prediction, stdout);
        fflush(stdout);
        if (run->quiet && !job->prediction->scored_rows)
            return EW_OK;
    }
    ew_report *report;
    EW_TRY(ew_report_of_predictions(job->table.dataset, job->prediction, !as_csv, run->report,
                                    &report, error));
    EW_TRY(add_arguments(report, error));
    ew_status status = print_report(report, run->json, as_csv ? stderr : stdout, error);
    if (status == EW_OK && job->folder.path)
        status = save(job, report, error);
    ew_report_free(report);
    return status;
}

/* The effect of a new site is unknown, and left in it would shift every prediction there. */
static ew_status name_unseen(const apply_job *job, ew_error *error) {
    static const char *const outcomes[] = {
        [EW_UNSEEN_CATEGORY] = "categories, which count as equally far from all that it saw",
        [EW_UNSEEN_SITE] = "batches or sites, which get only the mean correction",
        [EW_UNSEEN_CLASS] = "classes, whose rows count as wrongly predicted"};
    ew_tally lists[3] = {0};
    ew_unseen own;
    for (size_t i = 0; ew_dataset_unseen(job->table.dataset, i, &own); i++) {
        char entry[200];
        snprintf(entry, sizeof entry, "%.60s = %.60s (%zu row%s)", own.column, own.value, own.rows,
                 ew_plural(own.rows));
        ew_tally_add(&lists[own.kind], entry);
    }
    if (lists[EW_UNSEEN_SITE].count && !job->new_sites)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "the run never saw %s, so it cannot remove that effect. Correct the name, or give "
            "--allow-new-sites to predict with the mean correction",
            ew_tally_list(&lists[EW_UNSEEN_SITE]).text);
    for (size_t kind = 0; kind < 3; kind++)
        if (lists[kind].count)
            fprintf(stderr, "evowatt: warning: the run never saw these %s: %s\n", outcomes[kind],
                    ew_tally_list(&lists[kind]).text);
    return EW_OK;
}

static void name_left_out(const ew_predictions *prediction, bool has_target) {
    if (prediction->training_rows && has_target)
        fprintf(stderr,
                "evowatt: warning: the run was trained on %zu of these rows, so they are not "
                "scored. Its own held-out score stands for them.\n",
                prediction->training_rows);
    if (prediction->empty_rows)
        fprintf(stderr,
                "evowatt: warning: there is no prediction for %zu row%s without a value in any "
                "feature of the panel.\n",
                prediction->empty_rows, ew_plural(prediction->empty_rows));
}

static ew_status predict(apply_job *job, ew_model_kind model, ew_error *error) {
    const ew_table *table = ew_dataset_table(job->table.dataset);
    const char **names = calloc(table->features, sizeof *names);
    if (!names)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < table->features; i++)
        names[i] = ew_dataset_feature_name(job->table.dataset, i);
    ew_units units = job->rescale      ? EW_UNITS_RESCALED
                     : job->same_units ? EW_UNITS_SAME
                                       : EW_UNITS_CHECKED;
    begin_work(&job->table.run);
    ew_status status =
        ew_apply_with(job->table.run.runtime, ew_panel_file_frozen(job->file),
                      &(ew_apply_options){.model = model, .units = units, .names = names}, table,
                      &job->prediction, error);
    free((void *)names);
    return end_table_work(&job->table, status, error);
}

/* `run` is a folder, or its model. */
static ew_status read_run(apply_job *job, const char *run, ew_error *error) {
    struct stat facts;
    if (stat(run, &facts) != 0 || !S_ISDIR(facts.st_mode))
        return ew_panel_file_read(run, &job->file, error);
    char path[PATH_MAX];
    if (access(path_in_folder(&(output_folder){.path = run}, MODEL_FILE, path), F_OK) != 0)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "%s holds no model; 'evowatt select --out' writes one when it ends, except for kmeans",
            ew_show_path(run).text);
    return ew_panel_file_read(path, &job->file, error);
}

static ew_status apply(apply_job *job, const char *run, const char *table, ew_error *error) {
    ew_model_kind model;
    char path[PATH_MAX];
    EW_TRY(ew_model_kind_from_name(job->model_name ? job->model_name : "auto", &model, error));
    if (job->rescale && job->same_units)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--rescale and --same-units contradict each other; give one");
    EW_TRY(read_run(job, run, error));
    if (job->folder.path && access(path_in_folder(&job->folder, MODEL_FILE, path), F_OK) == 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s holds a run, whose result would be lost; choose another --out",
                       job->folder.path);
    EW_TRY(open_folder(&job->folder, table, error));
    if (job->folder.has_checkpoint)
        return EW_FAIL(error, EW_BAD_INPUT, "%s holds a run; choose another --out",
                       job->folder.path);
    job->table.model = job->file;
    EW_TRY(open_table_job(&job->table, table, error));
    EW_TRY(name_unseen(job, error));
    EW_TRY(predict(job, model, error));
    name_left_out(job->prediction, ew_dataset_table(job->table.dataset)->target);
    return deliver(job, error);
}

ew_status command_apply(int count, char **arguments, ew_error *error) {
    apply_job job = {.folder = {.outputs = OUTPUTS, .lock = -1}};
    const option_group groups[] = {
        {"The predictions", apply_options, &job},
        {"The table (--task, --adjust and --categorical come from the run)", table_options,
         &job.table},
        {"The run", machine_options, &job.table.run},
        {0}};
    command_line line = {
        .usage = USAGE, .groups = groups, .rule = OPERANDS_MANY, .operand_name = "run"};
    ew_status status = parse_command_line(&line, count, arguments, error);
    if (status == EW_OK && !line.helped)
        status = line.operand_count == 2
                     ? apply(&job, line.operands[0], line.operands[1], error)
                     : EW_FAIL(error, EW_BAD_INPUT,
                               "apply needs a run's folder and one table: evowatt apply RUN TABLE");
    ew_predictions_free(job.prediction);
    close_table_job(&job.table);
    ew_panel_file_free(job.file);
    close_folder(&job.folder);
    ew_arena_free(&line.lists);
    return status;
}
