#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/error.h"
#include "base/strings/text.h"
#include "cli/commands.h"
#include "cli/folder.h"
#include "cli/search/progress.h"
#include "cli/search/table_job.h"

static const char USAGE[] =
    "Usage: evowatt select TABLE [--target COL] [OPTIONS]\n\n"
    "Selects a small set of features, the panel, that predicts the target. It cross-validates\n"
    "the whole selection, and compares it with lasso and other baselines. TABLE is CSV, TSV, a\n"
    "whitespace table, Excel, a GEO series matrix, GCT, Matrix Market, AnnData, ARFF, LIBSVM,\n"
    "MATLAB or .npy. Text may be gzipped, and - is standard input. Separate the items of a list\n"
    "with commas.\n";

static const char *const OUTPUTS[] = {
    "front.csv", "panel.csv", "held_out.csv", "formula.csv", "reduced.csv", MODEL_FILE, NULL};

typedef struct select_job {
    table_job table;
    ew_select_options options;
    const char *keep, *order, *model, *transform, *positive;
    bool verbose;
    ew_grouping_options grouping_options;
    ew_grouping *grouping;
    output_folder folder;
    progress_display display;
} select_job;

#define IN_JOB(member) offsetof(select_job, member)

static const option_spec panel_options[] = {
    {"max-features", "N", OPTION_COUNT, IN_JOB(options.max_features),
     "the most features or feature groups in a panel (default 50)"},
    {"keep", "COLS", OPTION_LIST, IN_JOB(keep),
     "features that every panel must include; * matches any text"},
    {"model", "NAME", OPTION_TEXT, IN_JOB(model),
     "the predictor to select for: blend (default), knn or linear"},
    {"transform", "NAME", OPTION_TEXT, IN_JOB(transform),
     "auto (default), none, log, cpm, snv or derivative"},
    {"all-pairs", NULL, OPTION_FLAG, IN_JOB(options.all_pairs),
     "test all pairs of features, not only those of the best 20,000"},
    {"feature-groups", "FILE", OPTION_TEXT, IN_JOB(grouping_options.groups),
     "select whole groups: a table of feature and group, or a .gmt file"},
    {"feature-pattern", "REGEX", OPTION_TEXT, IN_JOB(grouping_options.pattern),
     "the part of a feature's name that names its group"},
    {"bands", "N", OPTION_COUNT, IN_JOB(options.bands),
     "spectra: cut the columns into N bands, and choose whole ones"},
    {"costs", "FILE", OPTION_TEXT, IN_JOB(grouping_options.costs),
     "a table of feature and cost; minimise cost instead of size"},
    {"max-cost", "C", OPTION_AMOUNT, IN_JOB(options.max_cost), "the most that a panel may cost"},
    {0}};

static const option_spec validation_options[] = {
    {"folds", "K", OPTION_NATURAL, IN_JOB(options.folds),
     "cross-validation folds (default 5); 0 skips the validation"},
    {"repeats", "N", OPTION_COUNT, IN_JOB(options.repeats),
     "validate N times, with other folds (default 1)"},
    {"permutations", "N", OPTION_NATURAL, IN_JOB(options.permutations),
     "a p-value from N reruns on shuffled targets, such as 99"},
    {"order", "KIND", OPTION_TEXT, IN_JOB(order),
     "the order of the rows: time, independent or auto (default)"},
    {0}};

static const option_spec diagnosis_options[] = {
    {"positive", "CLASS", OPTION_TEXT, IN_JOB(positive),
     "the positive class (default: not the controls, or else the rarer)"},
    {"prevalence", "SHARE", OPTION_FRACTION, IN_JOB(options.prevalence),
     "that class's prevalence, for PPV and NPV (default: the table's)"},
    {"sensitivity", "SHARE", OPTION_FRACTION, IN_JOB(options.sensitivity),
     "choose a threshold with this sensitivity on the training rows"},
    {"specificity", "SHARE", OPTION_FRACTION, IN_JOB(options.specificity),
     "choose a threshold with this specificity instead"},
    {0}};

static const option_spec summary_options[] = {
    {"verbose", NULL, OPTION_FLAG, IN_JOB(verbose),
     "add the formula, every model, the scores by size and the devices"},
    {0}};

static const option_spec search_options[] = {
    {"resamples", "N", OPTION_NATURAL, IN_JOB(options.resamples),
     "searches on resampled rows (default 12); 0 for one on all rows"},
    {"seed", "N", OPTION_SEED, IN_JOB(options.seed),
     "the same seed gives the same result (default 1)"},
    {"evaluations", "N", OPTION_BUDGET, IN_JOB(options.evaluations),
     "subsets to try in each fold, shared among its searches"},
    {"time", "SECONDS", OPTION_SECONDS, IN_JOB(options.seconds),
     "stop all searches after this long; also 5m or 2h"},
    {"stall", "N", OPTION_COUNT, IN_JOB(options.stall),
     "stop a search after N generations without improvement"},
    {"population", "N", OPTION_COUNT, IN_JOB(options.population),
     "subsets in each island (default 16, or 32 without resamples)"},
    {"islands", "N", OPTION_COUNT, IN_JOB(options.islands),
     "populations in each search (default 1, or 4 without resamples)"},
    {"sample", "N", OPTION_COUNT, IN_JOB(options.sample),
     "the most rows a search uses (default 4096 for ridge, else 1024)"},
    {0}};

static ew_status read_order(const char *name, ew_row_order *order, ew_error *error) {
    static const char *const names[] = {"auto", "time", "independent"};
    for (*order = EW_ORDER_AUTO; *order <= EW_ORDER_INDEPENDENT; ++*order)
        if (!name || strcasecmp(name, names[*order]) == 0)
            return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT, "--order needs auto, time or independent, not '%s'", name);
}

static ew_status save(const select_job *job, const ew_selection *selection, const ew_report *report,
                      ew_error *error) {
    ew_status status = stage_result(&job->folder, report, error);
    if (status == EW_OK)
        status = ew_selection_save(job->table.dataset, job->grouping, selection,
                                   job->folder.staging, error);
    EW_TRY(publish_folder(&job->folder, status, error));
    if (job->table.run.quiet)
        return EW_OK;
    fprintf(stderr, "Wrote result.json, report.html, panel.csv, %s%sfront.csv%s to %s.\n",
            selection->formula ? "formula.csv, " : "", selection->held_out ? "held_out.csv, " : "",
            selection->frozen.size ? ", reduced.csv and model" : " and reduced.csv",
            ew_show_path(job->folder.path).text);
    if (selection->options.model == EW_MODEL_KNN)
        fprintf(stderr, "The model holds the rows' selected features and targets; that of another "
                        "--model does not.\n");
    return EW_OK;
}

/* The result is printed before the folder is written, so a full disk loses nothing. */
static ew_status deliver(const select_job *job, const ew_selection *selection, ew_error *error) {
    const search_run *run = &job->table.run;
    for (size_t i = 0; run->json && !run->quiet && i < selection->note_count; i++)
        fprintf(stderr, "%s\n", selection->notes[i]);
    ew_report *report;
    EW_TRY(ew_report_of_selection(job->table.dataset, job->grouping, selection, run->report,
                                  &report, error));
    EW_TRY(add_arguments(report, error));
    ew_status status = job->verbose && !run->json ? ew_report_verbose_text(report, stdout, error)
                                                  : print_report(report, run->json, stdout, error);
    fflush(stdout);
    if (status == EW_OK && job->folder.path)
        status = save(job, selection, report, error);
    ew_report_free(report);
    EW_TRY(status);
    return selection->stop == EW_STOP_INTERRUPTED ? fail_as_interrupted(&job->folder, error)
                                                  : EW_OK;
}

static bool on_progress(const ew_progress *progress, void *user) {
    select_job *job = user;
    return show_progress(&job->display, progress);
}

static ew_status search(select_job *job, ew_error *error) {
    ew_select_options options = job->options;
    options.fitness = job->table.fitness;
    options.checkpoint = job->folder.journal_path;
    options.resume = job->folder.resume && job->folder.has_checkpoint;
    options.progress = on_progress;
    options.user = job;
    if (!job->table.run.quiet)
        announce_resuming(&job->folder);
    start_progress(&job->display, &job->table.run);
    begin_work(&job->table.run);
    ew_selection *selection;
    ew_status status = ew_select(job->table.run.runtime, ew_dataset_table(job->table.dataset),
                                 &options, &selection, error);
    status = end_table_work(&job->table, status, error);
    end_progress(&job->display);
    if (status == EW_OK)
        status = deliver(job, selection, error);
    ew_selection_free(selection);
    return status;
}

static ew_status select_features(select_job *job, const char *path, ew_error *error) {
    EW_TRY(read_order(job->order, &job->options.order, error));
    EW_TRY(ew_model_kind_from_name(job->model ? job->model : "auto", &job->options.model, error));
    EW_TRY(ew_transform_from_name(job->transform ? job->transform : "auto", &job->options.transform,
                                  error));
    double *shares[] = {&job->options.prevalence, &job->options.sensitivity,
                        &job->options.specificity};
    for (size_t i = 0; i < sizeof shares / sizeof *shares; i++) {
        if (*shares[i] == 0) /* to the library, that means not given */
            return EW_FAIL(error, EW_BAD_INPUT, "--%s needs a share between 0 and 1, such as 0.9",
                           diagnosis_options[i + 1].name);
        *shares[i] = fmax(0, *shares[i]);
    }
    if (job->options.max_cost == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "--max-cost must be above 0");
    job->options.max_cost = fmax(0, job->options.max_cost);
    EW_TRY(open_folder(&job->folder, path, error));
    job->table.reading.keep = job->keep;
    EW_TRY(open_table_job(&job->table, path, error));
    EW_TRY(
        ew_dataset_find_positive(job->table.dataset, job->positive, &job->options.positive, error));
    EW_TRY(ew_grouping_read(job->table.dataset, &job->grouping_options, &job->grouping, error));
    if (job->grouping->note && !job->table.run.quiet)
        fprintf(stderr, "%s\n", job->grouping->note);
    job->options.feature_groups = job->grouping->groups;
    job->options.costs = job->grouping->costs;
    uint32_t *keep = NULL;
    if (job->keep)
        EW_TRY(ew_dataset_find_features(job->table.dataset, job->keep, &keep,
                                        &job->options.keep_count, error));
    job->options.keep = keep;
    ew_status status = search(job, error);
    free(keep);
    return status;
}

ew_status command_select(int count, char **arguments, ew_error *error) {
    select_job job = {.options = ew_select_defaults(),
                      .folder = {.outputs = OUTPUTS, .journal = CHECKPOINT_FILE, .lock = -1}};
    /* Not given. */
    job.options.max_cost = job.options.prevalence = -1;
    job.options.sensitivity = job.options.specificity = -1;
    const option_group groups[] = {{"The table", table_options, &job.table},
                                   {"The panel", panel_options, &job},
                                   {"Validation", validation_options, &job},
                                   {"The panel as a diagnostic test", diagnosis_options, &job},
                                   {"The fitness", fitness_options, &job.table},
                                   {"The search", search_options, &job},
                                   {"The summary", summary_options, &job},
                                   {"Output", search_folder_options, &job.folder},
                                   {"The run", machine_options, &job.table.run},
                                   {0}};
    command_line line = {
        .usage = USAGE, .groups = groups, .rule = OPERANDS_ONE, .operand_name = "table"};
    ew_status status = parse_command_line(&line, count, arguments, error);
    if (status == EW_OK && !line.helped)
        status = select_features(&job, line.operands[0], error);
    ew_grouping_free(job.grouping);
    close_table_job(&job.table);
    close_folder(&job.folder);
    ew_arena_free(&line.lists);
    return status;
}
