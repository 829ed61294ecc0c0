#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "runtime/worker.h"

static const ew_worker_type *const worker_types[] = {&ew_cpu_worker_type};
enum { WORKER_TYPES = sizeof worker_types / sizeof(const ew_worker_type *) };

struct ew_runtime {
    size_t count;
    struct {
        const ew_worker_type *type;
        void *state;
    } workers[WORKER_TYPES];
};

static ew_status choose_types(const char *devices, bool *wanted, ew_error *error) {
    bool automatic = !devices || strcmp(devices, "auto") == 0;
    for (size_t type = 0; type < WORKER_TYPES; type++)
        wanted[type] = automatic;
    for (const char *id = automatic ? NULL : devices; id;) {
        size_t length = strcspn(id, ","), type = 0;
        while (type < WORKER_TYPES && (strlen(worker_types[type]->id) != length ||
                                       strncmp(worker_types[type]->id, id, length) != 0))
            type++;
        if (type == WORKER_TYPES)
            return EW_FAIL(error, EW_BAD_INPUT, "there is no device '%.*s'; use auto or cpu",
                           (int)length, id);
        wanted[type] = true;
        id = id[length] ? id + length + 1 : NULL;
    }
    return EW_OK;
}

ew_status ew_runtime_new(const ew_runtime_options *options, ew_runtime **runtime, ew_error *error) {
    *runtime = NULL;
    bool wanted[WORKER_TYPES];
    EW_TRY(choose_types(options->devices, wanted, error));
    ew_runtime *made = calloc(1, sizeof *made);
    if (!made)
        return EW_FAIL_MEMORY(error);
    for (size_t type = 0; type < WORKER_TYPES; type++) {
        if (!wanted[type])
            continue;
        ew_status status =
            worker_types[type]->open(options, &made->workers[made->count].state, error);
        if (status != EW_OK) {
            ew_runtime_free(made);
            return status;
        }
        made->workers[made->count++].type = worker_types[type];
    }
    *runtime = made;
    return EW_OK;
}

void ew_runtime_free(ew_runtime *runtime) {
    for (size_t i = 0; runtime && i < runtime->count; i++)
        runtime->workers[i].type->close(runtime->workers[i].state);
    free(runtime);
}

size_t ew_runtime_worker_count(const ew_runtime *runtime) {
    return runtime->count;
}

ew_worker_report ew_runtime_worker_report(const ew_runtime *runtime, size_t worker) {
    return runtime->workers[worker].type->report(runtime->workers[worker].state);
}

size_t ew_runtime_width(const ew_runtime *runtime) {
    size_t width = 0;
    for (size_t i = 0; i < runtime->count; i++)
        width += (size_t)ew_runtime_worker_report(runtime, i).threads;
    return width;
}

ew_status ew_runtime_run(ew_runtime *runtime, const ew_job_kind *kind, void *context, size_t count,
                         ew_error *error) {
    ew_batch batch = {.kind = kind, .context = context, .count = count};
    for (size_t i = 0; i < runtime->count; i++)
        runtime->workers[i].type->start(runtime->workers[i].state, &batch);
    ew_status status = EW_OK;
    for (size_t i = 0; i < runtime->count; i++) {
        ew_status finished = runtime->workers[i].type->finish(runtime->workers[i].state, error);
        if (finished != EW_OK)
            status = finished;
    }
    return status;
}

void *ew_workspace_scratch(ew_workspace *workspace, size_t size) {
    if (size > workspace->scratch_size || !workspace->scratch) {
        free(workspace->scratch);
        workspace->scratch = ew_allocate(size, 1);
        workspace->scratch_size = workspace->scratch ? size : 0;
    }
    return workspace->scratch;
}
