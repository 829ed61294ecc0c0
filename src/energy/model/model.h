/* The inside of an ew_model. */
#ifndef EW_ENERGY_MODEL_MODEL_H
#define EW_ENERGY_MODEL_MODEL_H

#include "base/arena.h"
#include "energy/model/surface.h"

/* A well-sampled task, and its fit had it been sampled only where a sparse task was. What that fit
 * misses, such as a step in the voltage, the sparse task's fit probably misses too. */
typedef struct ew_transfer {
    const ew_surface *whole;
    ew_surface sparse;
} ew_transfer;

typedef struct ew_task_model {
    ew_sampled_point *points; /* in order of setting; repeats are merged */
    size_t count, sample_count;
    ew_surface surface;
    bool enough;
    ew_mei_task mei; /* where it suits */
    ew_transfer *transfers;
    size_t transfer_count;
} ew_task_model;

struct ew_model {
    ew_samples samples;
    ew_form form;
    ew_setting scales; /* each knob's highest sample */
    ew_task_model *tasks;
    const char *const **by_name; /* places in samples.tasks */
    ew_arena memory;
};

ew_knob_layout ew_model_layout(const ew_model *model, ew_form form);

/* Fails with the cause unless the points are enough for a fit. */
ew_status ew_surface_check_support(const ew_surface *surface, const char *task, ew_error *error);
ew_status ew_setting_check(const bool uses[EW_KNOBS], const ew_setting *setting, ew_error *error);
ew_status ew_samples_check(const ew_samples *samples, ew_error *error);

/* Sets the task's `mei`. Returns false without memory. */
bool ew_task_fit_mei(ew_task_model *task, const ew_knob_layout *layout);

/* Gives sparsely sampled tasks their transfer corrections. Returns false without memory. */
bool ew_model_add_transfers(ew_model *model);
/* The factors on a task's own figures. */
ew_figures ew_transfer_correction(const ew_task_model *task, const ew_setting *setting);

#endif
