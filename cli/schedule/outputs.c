#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "cli/schedule/job.h"

static const char PLACEMENTS_FILE[] = "placements.csv", SERVERS_FILE[] = "servers.csv";
static const char *const OUTPUTS[] = {PLACEMENTS_FILE, SERVERS_FILE, NULL};

static bool same_file(const char *first, const char *second) {
    struct stat one, other;
    return first && second &&
           (strcmp(first, second) == 0 ||
            (stat(first, &one) == 0 && stat(second, &other) == 0 && one.st_dev == other.st_dev &&
             one.st_ino == other.st_ino));
}

static ew_status protect_inputs(const schedule_job *job, const char *path, ew_error *error) {
    bool is_input = same_file(path, job->workload.path) || same_file(path, job->cluster_path) ||
                    same_file(path, job->workload.candidates);
    for (size_t i = 0; i < job->menus.paths.count; i++)
        is_input |= same_file(path, ew_fields_at(&job->menus.paths, i));
    if (is_input)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the run would replace its own input %s; choose another name",
                       ew_show_path(path).text);
    return EW_OK;
}

ew_status open_outputs(schedule_job *job, ew_error *error) {
    const char *const files[] = {job->saved_tasks, job->slurm.path};
    if (same_file(files[0], files[1]))
        return EW_FAIL(error, EW_BAD_INPUT, "--save-tasks and --slurm need a file each");
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        struct stat facts;
        EW_TRY(protect_inputs(job, files[i], error));
        if (files[i] && lstat(files[i], &facts) == 0 &&
            !(job->folder.overwrite && S_ISREG(facts.st_mode)))
            return EW_FAIL(
                error, EW_BAD_INPUT,
                "%s exists; choose another name, or replace a plain file with --overwrite",
                ew_show_path(files[i]).text);
    }
    job->folder.outputs = OUTPUTS;
    EW_TRY(open_folder(&job->folder, job->workload.path, error));
    for (const char *const *name = OUTPUTS; job->folder.path && *name; name++) {
        char path[PATH_MAX];
        EW_TRY(protect_inputs(job, path_in_folder(&job->folder, *name, path), error));
    }
    return EW_OK;
}

static ew_status save(const schedule_job *job, const char *path, job_writer *write,
                      ew_error *error) {
    ew_atomic_file file;
    if (!path)
        return EW_OK;
    EW_TRY(ew_atomic_file_open(&file, path, error));
    if (write(job, file.stream))
        return ew_atomic_file_commit(&file, error);
    fclose(file.stream);
    unlink(file.temporary_path);
    free(file.temporary_path);
    return EW_FAIL_MEMORY(error);
}

static ew_status stage(const schedule_job *job, ew_error *error) {
    const output_folder *folder = &job->folder;
    char path[PATH_MAX];
    EW_TRY(save(job, staged_path(folder, RESULT_FILE, path), write_result, error));
    EW_TRY(save(job, staged_path(folder, PLACEMENTS_FILE, path), write_placements_csv, error));
    EW_TRY(save(job, staged_path(folder, SERVERS_FILE, path), write_servers_csv, error));
    json_t *document = result_for_page(job);
    ew_status status =
        document ? ew_report_save_page(document, staged_path(folder, REPORT_FILE, path), error)
                 : EW_FAIL_MEMORY(error);
    json_decref(document);
    return status;
}

static bool uses_power_limits(const schedule_job *job) {
    for (size_t i = 0; i < job->menus.paths.count; i++)
        if (ew_model_samples(job->menus.models[i])->uses[EW_KNOB_POWER_LIMIT_W])
            return true;
    return false;
}

ew_status write_outputs(const schedule_job *job, ew_error *error) {
    if (job->folder.path)
        EW_TRY(publish_folder(&job->folder, stage(job, error), error));
    EW_TRY(save(job, job->saved_tasks, write_tasks_csv, error));
    EW_TRY(save(job, job->slurm.path, write_slurm, error));
    if (job->audit.late_count > 0)
        fprintf(stderr, "evowatt: warning: %zu of %zu tasks end late, by %.6g s in all\n",
                job->audit.late_count, job->list.count, job->audit.late_s);
    if (job->slurm.path && uses_power_limits(job) && !job->quiet)
        fputs("evowatt: note: sbatch sets no GPU power limit; each job gets its own as "
              "EVOWATT_POWER_LIMIT_W, to apply with nvidia-smi -pl\n",
              stderr);
    if (job->json)
        return write_result(job, stdout) ? EW_OK : EW_FAIL_MEMORY(error);
    print_schedule(job);
    return EW_OK;
}
