#include "base/clock.h"
#include "base/error.h"
#include "base/strings/text.h"
#include "cli/commands.h"
#include "cli/folder.h"

static const char USAGE[] =
    "Usage: evowatt probe [OPTIONS]\n\n"
    "Measures each device's caches, TLBs, memory and peak rates by timing alone, and shows them\n"
    "beside what the driver reports. A GPU's figures are saved, to help 'optimize' divide its\n"
    "work among the GPU's threads.\n";

static const char *const NO_OUTPUTS[] = {NULL};

typedef struct probe_job {
    ew_probe_options options;
    bool json, quiet, no_save;
    output_folder folder;
} probe_job;

#define IN_JOB(field) offsetof(probe_job, field)

static const option_spec machine_options[] = {
    {"devices", "LIST", OPTION_LIST, IN_JOB(options.devices),
     "auto (default), or ids such as cpu,cuda:0,opencl:1"},
    {"threads", "N", OPTION_NATURAL, IN_JOB(options.threads),
     "threads for the CPU's total rates (default: all available)"},
    {"largest", "MIB", OPTION_COUNT, IN_JOB(options.mebibytes),
     "size of the largest array (default: enough to exceed the caches)"},
    {0}};

static const option_spec output_options[] = {
    {"out", "DIR", OPTION_TEXT, IN_JOB(folder.path), "write the result and its report, with plots"},
    {"overwrite", NULL, OPTION_FLAG, IN_JOB(folder.overwrite), "replace the run in DIR"},
    {"no-save", NULL, OPTION_FLAG, IN_JOB(no_save), "do not save a GPU's figures for 'optimize'"},
    {"json", NULL, OPTION_FLAG, IN_JOB(json), "print one JSON object"},
    {"quiet", NULL, OPTION_FLAG, IN_JOB(quiet), "print no notes"},
    {0}};

static void announce(const char *id, void *context) {
    (void)context;
    fprintf(stderr, "Probing %s...\n", id);
}

static ew_status show(const probe_job *job, const ew_report *report, ew_error *error) {
    EW_TRY(print_report(report, job->json, stdout, error));
    if (!job->folder.path)
        return EW_OK;
    EW_TRY(save_result(&job->folder, report, error));
    if (!job->quiet)
        fprintf(stderr, "Wrote %s and %s to %s.\n", RESULT_FILE, REPORT_FILE,
                ew_show_path(job->folder.path).text);
    return EW_OK;
}

static ew_status report_failures(const ew_probe *probes, size_t count, ew_error *error) {
    for (const ew_probe *probe = probes; probe < probes + count; probe++)
        if (*probe->unsaved.message)
            fprintf(stderr, "evowatt: the figures of %s are not saved: %s\n", probe->id,
                    probe->unsaved.message);
    for (const ew_probe *probe = probes; probe < probes + count; probe++)
        if (*probe->failure.message)
            return EW_FAIL(error, EW_SYSTEM_ERROR, "%s failed: %s", probe->id,
                           probe->failure.message);
    return EW_OK;
}

static ew_status probe(probe_job *job, ew_error *error) {
    double started = ew_clock_seconds();
    EW_TRY(open_folder(&job->folder, NULL, error));
    job->options.save = !job->no_save;
    job->options.starting = job->quiet ? NULL : announce;
    ew_probe *probes;
    size_t count;
    EW_TRY(ew_probe_run(&job->options, &probes, &count, error));
    ew_report *report;
    ew_status status =
        ew_report_of_probes(probes, count, ew_clock_seconds() - started, &report, error);
    if (status == EW_OK)
        status = ew_report_set_arguments(report, typed_arguments(), error);
    if (status == EW_OK)
        status = show(job, report, error);
    if (status == EW_OK)
        status = report_failures(probes, count, error);
    ew_report_free(report);
    ew_probe_free(probes);
    return status;
}

ew_status command_probe(int count, char **arguments, ew_error *error) {
    probe_job job = {.folder = {.outputs = NO_OUTPUTS, .lock = -1}};
    const option_group groups[] = {
        {"The machine", machine_options, &job}, {"Output", output_options, &job}, {0}};
    command_line line = {.usage = USAGE, .groups = groups};
    ew_status status = parse_command_line(&line, count, arguments, error);
    if (status == EW_OK && !line.helped)
        status = probe(&job, error);
    close_folder(&job.folder);
    ew_arena_free(&line.lists);
    return status;
}
