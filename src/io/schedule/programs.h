/* The programs of saved models, each with the settings that it may run at. */
#ifndef EW_IO_SCHEDULE_PROGRAMS_H
#define EW_IO_SCHEDULE_PROGRAMS_H

#include "base/arena.h"
#include "base/strings/notes.h"
#include "evowatt/experiments.h"
#include "evowatt/schedule.h"
#include "io/fields.h"

typedef struct ew_modelled_program {
    ew_operating_points
        points; /* first, so that a task's points lead here; empty until it is needed */
    const char *name;
    const ew_model *model;
    size_t task;
    bool ambiguous; /* two models have this name */
} ew_modelled_program;

/* Start from zero, and free it even after a failure. */
typedef struct ew_program_set {
    ew_fields paths;
    ew_model **models;
    ew_sample_file *candidates;
    ew_string_set names;
    ew_modelled_program *items; /* one a name */
    size_t capacity;
    bool estimated; /* some program in use has no measured power */
    ew_arena arena;
} ew_program_set;

/* `paths` is a list. Either may be NULL. */
ew_status ew_program_set_open(ew_program_set *set, const char *paths, const char *candidates,
                              const char *encoding, ew_error *error);
void ew_program_set_free(ew_program_set *set);

/* The points live as long as the set. */
ew_status ew_program_set_find(ew_program_set *set, const char *name,
                              const ew_operating_points **points, ew_error *error);

static inline const ew_modelled_program *ew_program_of(const ew_cluster_task *task) {
    return (const ew_modelled_program *)task->points;
}

#endif
