#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/strings/text.h"
#include "cli/commands.h"
#include "cli/folder.h"
#include "cli/plan/plans.h"
#include "evowatt/experiments.h"

static const char USAGE[] =
    "Usage: evowatt plan SAMPLES [--candidates FILE] [--energy-weight W] [OPTIONS]\n\n"
    "Fits models of time and power to measured runs, and chooses the best setting for your goal.\n"
    "SAMPLES is a CSV file with the columns time_s, power_w and any of task, core_mhz, mem_mhz,\n"
    "power_limit_w, cpu_mhz, threads and gpu_share. 'evowatt tune' writes such files.\n";

static const char *const OUTPUTS[] = {MODEL_FILE, NULL};

typedef struct plan_job {
    const char *samples_path, *candidates_path, *task, *form, *model_path, *saved_path, *encoding;
    double default_core_mhz, default_mem_mhz;
    bool json, quiet;
    goal_request request;
    output_folder folder;

    ew_sample_file *samples, *candidates;
    ew_model *model;
    ew_plans *plans;
} plan_job;

#define IN_JOB(member) offsetof(plan_job, member)

static const option_spec choice_options[] = {
    {"candidates", "FILE", OPTION_TEXT, IN_JOB(candidates_path),
     "the settings to choose among (default: a grid over the samples)"},
    {"task", "NAME", OPTION_TEXT, IN_JOB(task), "plan only this task"},
    {"encoding", "NAME", OPTION_TEXT, IN_JOB(encoding),
     "the input files' encoding, such as UTF-16 or Windows-1252"},
    {0}};

static const option_spec model_options[] = {
    {"form", "NAME", OPTION_TEXT, IN_JOB(form), "shaped (default), linear or mei"},
    {"default-core-mhz", "F", OPTION_AMOUNT, IN_JOB(default_core_mhz),
     "the reference core clock of Mei's model (default: highest sampled)"},
    {"default-mem-mhz", "F", OPTION_AMOUNT, IN_JOB(default_mem_mhz),
     "the reference memory clock of Mei's model (default: highest sampled)"},
    {"model", "FILE", OPTION_TEXT, IN_JOB(model_path), "use a saved model in place of SAMPLES"},
    {0}};

static const option_spec output_options[] = {
    {"save-model", "FILE", OPTION_TEXT, IN_JOB(saved_path),
     "save the model, for --model here or in 'evowatt schedule'"},
    {"out", "DIR", OPTION_TEXT, IN_JOB(folder.path), "write the result, its report and the model"},
    {"overwrite", NULL, OPTION_FLAG, IN_JOB(folder.overwrite), "replace the run in DIR"},
    {"json", NULL, OPTION_FLAG, IN_JOB(json), "print one JSON object"},
    {"quiet", NULL, OPTION_FLAG, IN_JOB(quiet), "print no notes"},
    {0}};

static void note_ignored(const plan_job *job, const char *path, const ew_sample_file *file) {
    if (ew_sample_file_ignored(file) && !job->quiet)
        fprintf(stderr, "evowatt: note: these columns of %s are not knobs, and are ignored: %s\n",
                ew_show_path(path).text, ew_sample_file_ignored(file));
}

static ew_status read_form(const char *name, ew_form *form, ew_error *error) {
    for (*form = 0; *form < EW_FORMS; ++*form)
        if (!name || strcmp(name, ew_form_name(*form)) == 0)
            return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT, "--form needs shaped, linear or mei, not '%s'", name);
}

static ew_status make_model(plan_job *job, ew_error *error) {
    ew_form form;
    ew_model *stored = NULL;
    EW_TRY(read_form(job->form, &form, error));
    if (job->model_path) {
        EW_TRY(ew_model_load(job->model_path, &stored, error));
        form = job->form ? form : ew_model_form(stored);
    } else {
        EW_TRY(ew_sample_file_read(job->samples_path, job->encoding, true, &job->samples, error));
        note_ignored(job, job->samples_path, job->samples);
    }
    ew_samples samples = stored ? *ew_model_samples(stored) : *ew_sample_file_samples(job->samples);
    if (job->default_core_mhz > 0)
        samples.default_core_mhz = job->default_core_mhz;
    if (job->default_mem_mhz > 0)
        samples.default_mem_mhz = job->default_mem_mhz;
    ew_status status = ew_model_fit(&samples, form, &job->model, error);
    ew_model_free(stored);
    return status;
}

static ew_status make_plans(plan_job *job, ew_goal goal, ew_error *error) {
    if (!job->candidates_path) {
        const ew_samples one = {.tasks = &job->task, .task_count = 1};
        return ew_plans_make(job->model, job->task ? &one : NULL, goal, &job->plans, error);
    }
    EW_TRY(
        ew_sample_file_read(job->candidates_path, job->encoding, false, &job->candidates, error));
    note_ignored(job, job->candidates_path, job->candidates);
    if (job->task && !ew_sample_file_keep_task(job->candidates, job->task))
        return EW_FAIL(error, EW_BAD_INPUT, "%s has no candidate for task '%s'",
                       job->candidates_path, job->task);
    return ew_plans_make(job->model, ew_sample_file_samples(job->candidates), goal, &job->plans,
                         error);
}

static ew_status check_request(const plan_job *job, ew_error *error) {
    if (!job->samples_path == !job->model_path)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "name either a file of samples or a --model; 'evowatt plan --help' shows how");
    if (!job->saved_path || access(job->saved_path, F_OK) != 0)
        return EW_OK;
    ew_model *earlier;
    ew_status status = ew_model_load(job->saved_path, &earlier, NULL);
    ew_model_free(earlier);
    if (status != EW_OK)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s exists and is no model; give --save-model another name",
                       job->saved_path);
    return EW_OK;
}

static ew_status stage(const plan_job *job, const ew_report *document, ew_error *error) {
    char path[PATH_MAX];
    EW_TRY(stage_result(&job->folder, document, error));
    return ew_model_save(job->model, staged_path(&job->folder, MODEL_FILE, path), error);
}

static ew_status save_outputs(const plan_job *job, const ew_report *document, ew_error *error) {
    if (job->folder.path)
        EW_TRY(publish_folder(&job->folder, stage(job, document, error), error));
    return job->saved_path ? ew_model_save(job->model, job->saved_path, error) : EW_OK;
}

static ew_status show(const plan_job *job, double started, ew_error *error) {
    ew_report *document;
    EW_TRY(ew_report_of_plans(job->plans, ew_clock_seconds() - started, &document, error));
    EW_TRY(add_arguments(document, error));
    ew_status status = print_report(document, job->json, stdout, error);
    if (status == EW_OK)
        status = save_outputs(job, document, error);
    ew_report_free(document);
    return status;
}

static ew_status plan(plan_job *job, ew_error *error) {
    double started = ew_clock_seconds();
    ew_goal goal;
    EW_TRY(check_request(job, error));
    EW_TRY(read_goal(&job->request, &goal, error));
    EW_TRY(open_folder(&job->folder, job->samples_path, error));
    EW_TRY(make_model(job, error));
    EW_TRY(make_plans(job, goal, error));
    return show(job, started, error);
}

ew_status command_plan(int count, char **arguments, ew_error *error) {
    plan_job job = {.request = NO_GOAL_REQUEST, .folder = {.outputs = OUTPUTS, .lock = -1}};
    const option_group groups[] = {{"The goal", goal_options, &job.request},
                                   {"The choice", choice_options, &job},
                                   {"The model", model_options, &job},
                                   {"Output", output_options, &job},
                                   {0}};
    command_line line = {.usage = USAGE,
                         .groups = groups,
                         .rule = OPERANDS_OPTIONAL,
                         .operand_name = "file of samples"};
    ew_status status = parse_command_line(&line, count, arguments, error);
    if (status == EW_OK && !line.helped) {
        job.samples_path = line.operands[0];
        status = plan(&job, error);
    }
    ew_plans_free(job.plans);
    ew_model_free(job.model);
    ew_sample_file_free(job.samples);
    ew_sample_file_free(job.candidates);
    close_folder(&job.folder);
    ew_arena_free(&line.lists);
    return status;
}
