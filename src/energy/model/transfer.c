/* Corrects sparsely sampled tasks by the residuals of well-sampled ones on the same machine. */
#include <math.h>

#include "energy/model/model.h"

enum { MOST_DONORS = 64, MOST_LOANS = 8, MOST_BORROWERS_SETTINGS = 16 };

typedef struct shortlist {
    const ew_task_model *tasks[MOST_DONORS];
    double scores[MOST_DONORS]; /* rising */
    size_t count, room;
} shortlist;

static void offer(shortlist *list, const ew_task_model *task, double score) {
    if (list->count == list->room && score >= list->scores[list->count - 1])
        return;
    size_t place = list->count < list->room ? list->count++ : list->count - 1;
    for (; place > 0 && list->scores[place - 1] > score; place--) {
        list->tasks[place] = list->tasks[place - 1];
        list->scores[place] = list->scores[place - 1];
    }
    list->tasks[place] = task;
    list->scores[place] = score;
}

static bool can_donate(const ew_task_model *donor, const ew_task_model *recipient) {
    const ew_surface *wide = &donor->surface, *narrow = &recipient->surface;
    /* The response to threads or to a split depends on the task, so it does not transfer. */
    bool covers = 2 * donor->count >= 3 * recipient->count &&
                  !narrow->layout.varies[EW_KNOB_THREADS] &&
                  !narrow->layout.varies[EW_KNOB_GPU_SHARE];
    for (int knob = 0; knob < EW_KNOBS; knob++)
        covers &= wide->least.knobs[knob] <= narrow->least.knobs[knob] &&
                  wide->most.knobs[knob] >= narrow->most.knobs[knob];
    return covers;
}

/* How far the two differ in shape: the spread of their ratios' logarithms. */
static double unlikeness(const ew_task_model *donor, const ew_task_model *recipient) {
    double time = 0, power = 0, squares = 0;
    for (size_t i = 0; i < recipient->count; i++) {
        const ew_sampled_point *point = &recipient->points[i];
        ew_figures theirs = ew_surface_at(&donor->surface, &point->setting);
        double in_time = log(theirs.seconds / point->figures.seconds),
               in_power = log(theirs.watts / point->figures.watts);
        time += in_time, power += in_power;
        squares += in_time * in_time + in_power * in_power;
    }
    return squares - (time * time + power * power) / (double)recipient->count;
}

static bool borrow(ew_model *model, ew_task_model *task, const shortlist *donors) {
    shortlist alike = {.room = MOST_LOANS};
    for (size_t i = 0; i < donors->count; i++)
        if (can_donate(donors->tasks[i], task))
            offer(&alike, donors->tasks[i], unlikeness(donors->tasks[i], task));
    if (alike.count == 0)
        return true;
    task->transfers = ew_arena_allocate(&model->memory, alike.count, sizeof *task->transfers);
    ew_sampled_point *points =
        ew_arena_allocate(&model->memory, alike.count * task->count, sizeof *points);
    if (!task->transfers || !points)
        return false;
    for (; task->transfer_count < alike.count; task->transfer_count++, points += task->count) {
        ew_transfer *transfer = &task->transfers[task->transfer_count];
        transfer->whole = &alike.tasks[task->transfer_count]->surface;
        for (size_t i = 0; i < task->count; i++) {
            points[i] = task->points[i];
            points[i].figures = ew_surface_at(transfer->whole, &points[i].setting);
        }
        if (!ew_surface_fit(&transfer->sparse, &task->surface.layout, points, task->count))
            return false;
    }
    return true;
}

bool ew_model_add_transfers(ew_model *model) {
    shortlist donors = {.room = MOST_DONORS};
    ew_task_model *end = model->tasks + model->samples.task_count;
    for (const ew_task_model *task = model->tasks; task < end; task++)
        if (task->enough)
            offer(&donors, task, -(double)task->count);
    for (ew_task_model *task = model->tasks; task < end; task++)
        if (task->enough && task->count <= MOST_BORROWERS_SETTINGS && !borrow(model, task, &donors))
            return false;
    return true;
}

/* The median of the donors' corrections and of no correction, since any one donor may be unusual.
 */
static double agreed(double *logarithms, size_t count) {
    logarithms[count++] = 0;
    for (size_t i = 1; i < count; i++)
        for (size_t j = i; j > 0 && logarithms[j - 1] > logarithms[j]; j--) {
            double held = logarithms[j];
            logarithms[j] = logarithms[j - 1], logarithms[j - 1] = held;
        }
    return exp((logarithms[(count - 1) / 2] + logarithms[count / 2]) / 2);
}

ew_figures ew_transfer_correction(const ew_task_model *task, const ew_setting *setting) {
    double in_time[MOST_LOANS + 1], in_power[MOST_LOANS + 1];
    for (size_t i = 0; i < task->transfer_count; i++) {
        ew_figures whole = ew_surface_at(task->transfers[i].whole, setting),
                   sparse = ew_surface_at(&task->transfers[i].sparse, setting);
        in_time[i] = log(whole.seconds / sparse.seconds);
        in_power[i] = log(whole.watts / sparse.watts);
    }
    return (ew_figures){agreed(in_time, task->transfer_count),
                        agreed(in_power, task->transfer_count)};
}
