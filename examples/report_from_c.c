/* report_from_c TABLE TARGET FOLDER: prints the summary of a selection, and writes what
 * `evowatt select --out` does into FOLDER, which must exist. */
#include <stdio.h>

#include <evowatt/evowatt.h>
#include <evowatt/report.h>

static ew_status save(const ew_report *report, const char *folder, ew_error *error) {
    char path[4096];
    snprintf(path, sizeof path, "%s/result.json", folder);
    ew_status status = ew_report_save_json(report, path, error);
    snprintf(path, sizeof path, "%s/report.html", folder);
    return status == EW_OK ? ew_report_save_page(report, path, error) : status;
}

static ew_status describe(const ew_dataset *dataset, const ew_selection *selection,
                          const ew_recorder *recorder, const char *folder, ew_error *error) {
    ew_report *run = NULL, *report = NULL;
    ew_status status = ew_recorder_report(recorder, &run, error);
    if (status == EW_OK)
        status = ew_report_of_selection(dataset, NULL, selection, run, &report, error);
    if (status == EW_OK)
        status = ew_report_text(report, stdout, error);
    if (status == EW_OK)
        status = ew_selection_save(dataset, NULL, selection, folder, error);
    if (status == EW_OK)
        status = save(report, folder, error);
    ew_report_free(report);
    ew_report_free(run);
    return status;
}

int main(int count, char **arguments) {
    if (count != 4)
        return 2;
    ew_dataset *dataset = NULL;
    ew_runtime *runtime = NULL;
    ew_recorder *recorder = NULL;
    ew_selection *selection = NULL;
    ew_error error;
    ew_select_options options = ew_select_defaults();

    ew_status status =
        ew_dataset_read(arguments[1], &(ew_read_options){.target = arguments[2]}, &dataset, &error);
    if (status == EW_OK)
        status = ew_dataset_find_positive(dataset, NULL, &options.positive, &error);
    if (status == EW_OK)
        status = ew_runtime_new(&(ew_runtime_options){0}, &runtime, &error);
    if (status == EW_OK)
        status = ew_recorder_new(NULL, &recorder, &error);
    if (status == EW_OK)
        status = ew_recorder_start(recorder, runtime, &error);
    if (status == EW_OK) {
        status = ew_select(runtime, ew_dataset_table(dataset), &options, &selection, &error);
        ew_recorder_stop(recorder);
    }
    if (status == EW_OK)
        status = describe(dataset, selection, recorder, arguments[3], &error);
    if (status != EW_OK)
        fprintf(stderr, "%s\n", error.message);

    ew_selection_free(selection);
    ew_recorder_free(recorder);
    ew_runtime_free(runtime);
    ew_dataset_free(dataset);
    return status != EW_OK;
}
