#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "base/error.h"
#include "base/strings/notes.h"
#include "cli/commands.h"
#include "cli/scores.h"
#include "cli/select/output.h"
#include "io/csv_cell.h"
#include "io/number.h"
#include "io/text.h"

static const char USAGE[] =
    "Usage: evowatt apply RUN TABLE [OPTIONS]\n\n"
    "Predicts TABLE's rows with the panel, scaling and model that 'evowatt select --out RUN' "
    "froze,\n"
    "and scores the predictions if TABLE has the target. Columns are matched by name. Without "
    "--out\n"
    "or --json, the predictions go to standard output as CSV, and the scores to standard error.\n";

static const char PREDICTIONS[] = "predictions.csv";
static const char *const OUTPUTS[] = {PREDICTIONS, NULL};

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
     "blend, knn or linear (default: the run's)"},
    {"rescale", NULL, OPTION_FLAG, offsetof(apply_job, rescale),
     "give each feature the mean and deviation that it had in training"},
    {"same-units", NULL, OPTION_FLAG, offsetof(apply_job, same_units),
     "take features that seem to be in other units as they are"},
    {"allow-new-sites", NULL, OPTION_FLAG, offsetof(apply_job, new_sites),
     "give a batch or site that the run lacked the mean correction"},
    {"out", "DIR", OPTION_TEXT, offsetof(apply_job, folder.path),
     "write predictions.csv and the result there"},
    {"overwrite", NULL, OPTION_FLAG, offsetof(apply_job, folder.overwrite),
     "replace the predictions in DIR"},
    {0}};

static void write_predictions(const apply_job *job, FILE *stream) {
    const ew_dataset *dataset = job->table.dataset;
    const ew_predictions *prediction = job->prediction;
    const double *target = ew_dataset_table(dataset)->target;
    uint32_t shares = prediction->probabilities ? prediction->classes : 0;
    fputs(target ? "row,prediction,observed" : "row,prediction", stream);
    for (uint32_t class = 0; class < shares; class ++) {
        fputc(',', stream);
        ew_csv_write_title(stream, "p_", ew_dataset_class_name(dataset, class));
    }
    for (size_t row = 0; row < prediction->rows; row++) {
        fputc('\n', stream);
        if (ew_dataset_row_name(dataset, row))
            ew_csv_write_text(stream, ew_dataset_row_name(dataset, row));
        else
            fprintf(stream, "%zu", row + 1);
        for (int observed = 0; observed <= (target != NULL); observed++) {
            double value = observed ? target[row] : prediction->values[row];
            fputc(',', stream);
            if (!isnan(value))
                ew_csv_write_text(stream, prediction->classes
                                              ? ew_dataset_class_name(dataset, (uint32_t)value)
                                              : ew_format_double(value).text);
        }
        for (size_t class = 0; class < shares; class ++)
            fprintf(stream, ",%s",
                    isnan(prediction->values[row])
                        ? ""
                        : ew_format_float(prediction->probabilities[row * shares + class]).text);
    }
    fputc('\n', stream);
}

static json_t *rows_json(const ew_dataset *dataset, const ew_predictions *prediction) {
    json_t *values = json_array(),
           *names = ew_dataset_row_name(dataset, 0) ? json_array() : json_null();
    json_t *shares = prediction->probabilities ? json_array() : json_null();
    for (size_t row = 0; row < prediction->rows; row++) {
        double value = prediction->values[row];
        ew_json_push(&values, prediction->classes && !isnan(value)
                                  ? json_string(ew_dataset_class_name(dataset, (uint32_t)value))
                                  : ew_json_figure(value));
        if (ew_dataset_row_name(dataset, row))
            ew_json_push(&names, json_string(ew_dataset_row_name(dataset, row)));
        if (!prediction->probabilities)
            continue;
        json_t *own = json_array();
        for (size_t class = 0; class < prediction->classes; class ++)
            ew_json_push(
                &own, ew_json_figure(prediction->probabilities[row * prediction->classes + class]));
        ew_json_push(&shares, own);
    }
    return json_pack("{so so so}", "row_names", names, "predictions", values, "probabilities",
                     shares);
}

static json_t *result_json(const ew_dataset *dataset, const ew_predictions *prediction) {
    static const char *const kinds[] = {"category", "site", "class"};
    json_t *selected = json_array(), *unseen = json_array(), *scores = json_null();
    for (size_t i = 0; i < prediction->selected_count; i++)
        ew_json_push(&selected,
                     json_string(ew_dataset_feature_name(dataset, prediction->selected[i])));
    ew_unseen own;
    for (size_t i = 0; ew_dataset_unseen(dataset, i, &own); i++)
        ew_json_push(&unseen,
                     json_pack("{ss ss ss so}", "kind", kinds[own.kind], "column", own.column,
                               "value", own.value, "rows", ew_json_count(own.rows)));
    if (prediction->scored_rows)
        scores = ew_json_merge(
            ew_json_merge(json_pack("{so}", "rows", ew_json_count(prediction->scored_rows)),
                          scores_json(&prediction->scores, prediction->classes, true)),
            class_report_json(dataset, &prediction->report));
    return ew_json_merge(
        json_pack("{so so so ss ss ss so so so so}", "rows", ew_json_count(prediction->rows),
                  "training_rows", ew_json_count(prediction->training_rows), "empty_rows",
                  ew_json_count(prediction->empty_rows), "task",
                  prediction->classes ? "classification" : "regression", "model",
                  ew_model_kind_name(prediction->model), "target", ew_dataset_target_name(dataset),
                  "classes", class_names_json(dataset, ew_dataset_table(dataset)->classes),
                  "selected", selected, "unseen", unseen, "scores", scores),
        rows_json(dataset, prediction));
}

static void print_outcome(const apply_job *job, FILE *stream) {
    const ew_predictions *prediction = job->prediction;
    size_t predicted = prediction->rows - prediction->empty_rows;
    fprintf(stream, "Predicted %zu row%s with %s.\n", predicted, ew_plural(predicted),
            describe_model(prediction->model, prediction->classes, 0).text);
    if (!prediction->scored_rows)
        return;
    if (!prediction->classes && isnan(prediction->scores.r2.value)) {
        fputs("There is no R2, which needs rows whose targets differ.\n", stream);
        return;
    }
    fprintf(stream, "Scores on the %zu new ones with a target, with 95%% intervals:\n",
            prediction->scored_rows);
    print_score_titles(stream, prediction->classes);
    print_scores(stream, "this panel", &prediction->scores);
    print_class_report(stream, job->table.dataset, &prediction->report);
}

static ew_status stage(const apply_job *job, const json_t *document, ew_error *error) {
    char path[PATH_MAX];
    ew_atomic_file file;
    EW_TRY(stage_result(&job->folder, document, error));
    EW_TRY(ew_atomic_file_open(&file, staged_path(&job->folder, PREDICTIONS, path), error));
    write_predictions(job, file.stream);
    return ew_atomic_file_commit(&file, error);
}

static ew_status save(const apply_job *job, const json_t *document, ew_error *error) {
    EW_TRY(publish_folder(&job->folder, stage(job, document, error), error));
    if (!job->table.run.quiet)
        fprintf(stderr, "Wrote %s, %s and report.html to %s.\n", PREDICTIONS, RESULT_FILE,
                ew_show_path(job->folder.path).text);
    return EW_OK;
}

static ew_status deliver(const apply_job *job, ew_error *error) {
    const search_run *run = &job->table.run;
    if (!run->json && !job->folder.path) {
        write_predictions(job, stdout);
        fflush(stdout);
        if (!run->quiet || job->prediction->scored_rows)
            print_outcome(job, stderr);
        return EW_OK;
    }
    json_t *document = ew_json_document("apply", result_json(job->table.dataset, job->prediction),
                                        table_run_json(&job->table));
    if (!document)
        return EW_FAIL_MEMORY(error);
    ew_status status = job->folder.path ? save(job, document, error) : EW_OK;
    if (run->json)
        ew_report_json(document, stdout);
    else
        print_outcome(job, stdout);
    json_decref(document);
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
                      &(ew_apply_options){model, units, names}, table, &job->prediction, error);
    end_work(&job->table.run);
    free((void *)names);
    return status;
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
        {"The table (the run settles --task, --adjust, --ignore and --categorical)", table_options,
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
