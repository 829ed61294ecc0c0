/* Files of samples and of candidates: a column for the task and each knob, then time and power. */
#ifndef EW_CLI_PLAN_SAMPLES_H
#define EW_CLI_PLAN_SAMPLES_H

#include "base/notes.h"
#include "base/string_set.h"
#include "evowatt/plan.h"

/* Start from zero, and free it even after a failure. */
typedef struct sample_file {
    ew_samples samples;
    ew_tally ignored; /* columns that mean nothing here */
    ew_string_set names;
    ew_sample *rows;
    size_t capacity;
    const char **tasks;
} sample_file;

/* Without a column `task`, all rows are of one task. */
ew_status read_samples(const char *path, sample_file *file, ew_error *error);
/* Reads no time or power. Without a column `task`, the task count is 0. */
ew_status read_candidates(const char *path, sample_file *file, ew_error *error);
void free_sample_file(sample_file *file);

/* Whole or not at all. */
ew_status write_samples(const ew_samples *samples, const char *path, ew_error *error);

#endif
