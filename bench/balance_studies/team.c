/* Devices are driven through the library's inner interface, which hides OpenCL and CUDA behind one
 * table. A program of your own would make its own calls; the balancer needs only the times. */
#include "bench/balance_studies/team.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "runtime/device.h"

enum { GROUP_SIZE = 64, HEADER_WORDS = 4 };

typedef struct worker {
    team *team;
    const char *id;
    pthread_t thread;
    const ew_device_type *type; /* NULL for the CPU */
    void *device;
    float *input;
    ew_error error;
} worker;

struct team {
    const study *subject;
    const problem *task;
    pthread_barrier_t barrier;
    const size_t *cuts; /* NULL to stop */
    double *seconds;
    int count;
    bool pinned;
    worker workers[];
};

static void check(const worker *self, ew_status status) {
    if (status != EW_OK)
        fail(status == EW_BAD_INPUT ? 2 : 1, "%s: %s", self->id, self->error.message);
}

static const void *launch_rows(worker *self, size_t begin, size_t end) {
    const problem *task = self->team->task;
    size_t first = self->team->subject->reads_earlier_rows ? 0 : begin;
    size_t read = (end - first) * task->width, written = (end - begin) * task->width;
    const uint32_t header[HEADER_WORDS] = {begin, end, task->rows, task->round};
    memcpy(self->input, header, sizeof header);
    memcpy(self->input + HEADER_WORDS, task->state + first * task->width, read * sizeof(float));
    ew_launch launch = {.input = {self->input, sizeof header + read * sizeof(float)},
                        .output_size = written * sizeof(float),
                        .groups = (written + GROUP_SIZE - 1) / GROUP_SIZE,
                        .group_size = GROUP_SIZE};
    const void *output;
    check(self, self->type->submit(self->device, 0, &launch, &self->error));
    check(self, self->type->wait(self->device, 0, &output, &self->error));
    return output;
}

static void open_device(worker *self) {
    const problem *task = self->team->task;
    ew_bytes constants = {task->constants, task->constant_count * sizeof(float)};
    ew_device_info info;
    check(self, ew_device_find(self->id, &info, &self->error));
    self->type = info.type;
    self->input = new_floats(HEADER_WORDS + task->rows * task->width);
    check(self, self->type->open(&info, &self->device, &self->error));
    check(self, self->type->build(self->device, 0, self->team->subject->kernel, &self->error));
    check(self, self->type->upload(self->device, constants.size, 0, constants, &self->error));
    /* Drivers finish compiling at the first launch, which would count against the first rule. */
    launch_rows(self, 0, task->rows);
}

static double compute(worker *self, size_t begin, size_t end) {
    const problem *task = self->team->task;
    double start = ew_clock_seconds();
    if (begin < end && self->type)
        memcpy(task->next + begin * task->width, launch_rows(self, begin, end),
               (end - begin) * task->width * sizeof(float));
    else if (begin < end)
        self->team->subject->compute(task, begin, end);
    return ew_clock_seconds() - start;
}

static void pin(ptrdiff_t index) {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    index %= CPU_COUNT(&cores);
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &cores) && index-- != 0)
            CPU_CLR(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}

static void *serve(void *argument) {
    worker *self = argument;
    team *all = self->team;
    ptrdiff_t index = self - all->workers;
    if (all->pinned)
        pin(index);
    if (strcmp(self->id, "cpu") != 0)
        open_device(self);
    for (;;) {
        pthread_barrier_wait(&all->barrier); /* done */
        pthread_barrier_wait(&all->barrier); /* go */
        if (!all->cuts)
            break;
        all->seconds[index] = compute(self, all->cuts[index], all->cuts[index + 1]);
    }
    if (self->type)
        self->type->close(self->device);
    free(self->input);
    return NULL;
}

team *team_new(const study *subject, const problem *task, char *const *ids, int count,
               bool pinned) {
    team *made = malloc(sizeof *made + (size_t)count * sizeof(worker));
    if (!made)
        fail(1, "out of memory");
    *made = (team){.subject = subject, .task = task, .count = count, .pinned = pinned};
    pthread_barrier_init(&made->barrier, NULL, (unsigned)count + 1);
    for (int i = 0; i < count; i++) {
        made->workers[i] = (worker){.team = made, .id = ids[i]};
        if (pthread_create(&made->workers[i].thread, NULL, serve, &made->workers[i]) != 0)
            fail(1, "cannot start a thread");
    }
    pthread_barrier_wait(&made->barrier);
    return made;
}

void team_run(team *workers, const size_t *cuts, double *seconds) {
    workers->cuts = cuts;
    workers->seconds = seconds;
    pthread_barrier_wait(&workers->barrier);
    pthread_barrier_wait(&workers->barrier);
}

void team_free(team *workers) {
    workers->cuts = NULL;
    pthread_barrier_wait(&workers->barrier);
    for (int i = 0; i < workers->count; i++)
        pthread_join(workers->workers[i].thread, NULL);
    pthread_barrier_destroy(&workers->barrier);
    free(workers);
}
