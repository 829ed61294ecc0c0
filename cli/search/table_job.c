#include "cli/search/table_job.h"

#include <jansson.h>

#include "base/clock.h"
#include "base/error.h"

#define IN_JOB(member) offsetof(table_job, member)

const option_spec table_options[] = {
    {"target", "COL", OPTION_TEXT, IN_JOB(reading.target),
     "column to predict: name, number or 'last'"},
    {"event", "COL", OPTION_TEXT, IN_JOB(reading.event),
     "survival: the event column (1 = event, 0 = censored), or COL=VALUE"},
    {"task", "KIND", OPTION_TEXT, IN_JOB(reading.task),
     "classification or regression (default: inferred from the target)"},
    {"labels", "FILE", OPTION_TEXTS, IN_JOB(reading.more_labels),
     "a sample sheet, which may hold the target; can be repeated"},
    {"group", "COL", OPTION_TEXT, IN_JOB(reading.group),
     "subject or batch; rows that share it are held out together"},
    {"group-pattern", "REGEX", OPTION_TEXT, IN_JOB(reading.group_pattern),
     "the part of the --group value that names the group"},
    {"adjust", "COLS", OPTION_LIST, IN_JOB(reading.adjust),
     "confounders whose effects are removed, such as batch or age"},
    {"ignore", "COLS", OPTION_LIST, IN_JOB(reading.ignore),
     "columns to leave out; * matches any text"},
    {"categorical", "COLS", OPTION_LIST, IN_JOB(reading.categorical),
     "columns to read as categories"},
    {"missing", "CODES", OPTION_LIST, IN_JOB(reading.missing),
     "more codes that mean a missing value, such as -200"},
    {"min-class-rows", "N", OPTION_COUNT, IN_JOB(reading.min_class_rows),
     "leave out classes with fewer rows (default 3 in select); 1 keeps all"},
    {"transpose", NULL, OPTION_FLAG, IN_JOB(reading.transpose), "the file has one feature per row"},
    {"samples", "COLS", OPTION_LIST, IN_JOB(reading.samples),
     "transpose, with only these columns as samples; * matches any text"},
    {"widen", "COLS", OPTION_LIST, IN_JOB(reading.widen),
     "read a long table, given its sample, feature and value columns"},
    {"names-line", "N", OPTION_COUNT, IN_JOB(reading.names_line),
     "the number of the line that holds the column names"},
    {"header", "yes|no", OPTION_TEXT, IN_JOB(reading.header), "whether the first row holds names"},
    {"separator", "CHAR", OPTION_TEXT, IN_JOB(reading.separator), "a character, 'tab' or 'space'"},
    {"decimal", "CHAR", OPTION_TEXT, IN_JOB(reading.decimal), "the decimal mark: '.' or ','"},
    {"encoding", "NAME", OPTION_LIST, IN_JOB(reading.encoding),
     "such as UTF-16 or Windows-1252; a list gives one for each file"},
    {"format", "NAME", OPTION_TEXT, IN_JOB(reading.format),
     "csv, xlsx, geo, gct, mtx, h5ad, arff, libsvm, mat or npy"},
    {"feature-names", "FILE", OPTION_TEXT, IN_JOB(reading.feature_names),
     "Matrix Market: the feature names (default: features.tsv or genes.tsv)"},
    {"sample-names", "FILE", OPTION_TEXT, IN_JOB(reading.sample_names),
     "Matrix Market: the sample names (default: barcodes.tsv)"},
    {"variable", "NAME", OPTION_TEXT, IN_JOB(reading.variable),
     "the MATLAB variable or AnnData layer (default X)"},
    {"sheet", "NAME", OPTION_TEXT, IN_JOB(reading.sheet), "a workbook's sheet, by name or number"},
    {0}};

const option_spec fitness_options[] = {
    {"fitness", "NAME", OPTION_TEXT, IN_JOB(fitness_name),
     "ridge (select only), margin, error, regression, linear or kmeans"},
    {"neighbours", "K", OPTION_COUNT, IN_JOB(fitness.neighbours),
     "the number of neighbours in k-NN (default 5)"},
    {"clusters", "K", OPTION_COUNT, IN_JOB(fitness.clusters),
     "the number of clusters in kmeans (default 3)"},
    {0}};

ew_status open_table_job(table_job *job, const char *path, ew_error *error) {
    if (job->fitness_name)
        EW_TRY(ew_fitness_from_name(job->fitness_name, &job->fitness.kind, error));
    EW_TRY(open_search_run(&job->run, error));
    job->reading.without_target = job->fitness.kind == EW_FITNESS_KMEANS;
    if (!job->reading.task && job->fitness.kind == EW_FITNESS_REGRESSION)
        job->reading.task = "regression";
    double started = ew_clock_seconds();
    EW_TRY(job->model
               ? ew_dataset_read_for_panel(path, &job->reading, job->model, &job->dataset, error)
               : ew_dataset_read(path, &job->reading, &job->dataset, error));
    job->reading_seconds = ew_clock_seconds() - started;
    for (size_t i = 0; !job->run.quiet && ew_dataset_note(job->dataset, i); i++)
        fprintf(stderr, "%s\n", ew_dataset_note(job->dataset, i));
    return EW_OK;
}

void close_table_job(table_job *job) {
    ew_dataset_free(job->dataset);
    close_search_run(&job->run);
}

ew_status end_table_work(table_job *job, ew_status status, ew_error *error) {
    EW_TRY(end_work(&job->run, status, error));
    if (json_object_set_new(job->run.report, "reading_seconds", json_real(job->reading_seconds)) !=
        0)
        return EW_FAIL_MEMORY(error);
    return EW_OK;
}
