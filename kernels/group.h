/* What every kernel's group of threads does first and last. */
#include "kernels/launch.h"

typedef struct ew_task {
    ew_candidate candidate;
    ew_u32 part; /* which of the candidate's groups this is */
    const EW_GLOBAL ew_u32 *dimensions;
    const EW_GLOBAL float *view, *values;
} ew_task;

EW_INLINE ew_task ew_find_task(const EW_GLOBAL float *resident, const EW_GLOBAL ew_u32 *input) {
    const EW_GLOBAL ew_launch_header *header = (const EW_GLOBAL ew_launch_header *)input;
    ew_task task;
    task.candidate =
        ((const EW_GLOBAL ew_candidate *)(header + 1))[EW_GROUP / header->groups_a_candidate];
    task.part = EW_GROUP % header->groups_a_candidate;
    task.dimensions = input + task.candidate.dimensions;
    task.view = resident + (size_t)task.candidate.view * EW_TILE;
    task.values = task.view + (size_t)EW_FIRST_VALUE_ROW * task.candidate.stride;
    return task;
}

EW_INLINE float ew_row_fact(const ew_task *task, ew_u32 fact, ew_u32 row) {
    return task->view[fact * task->candidate.stride + row];
}

EW_INLINE float ew_value(const ew_task *task, ew_u32 dimension, ew_u32 row) {
    return task->values[(size_t)dimension * task->candidate.stride + row];
}

EW_INLINE ew_i64 ew_weigh(const ew_task *task, ew_u32 row, float loss) {
    float weight = ew_row_fact(task, EW_WEIGHT_ROW, row);
    return ew_total_loss(&loss, &weight, 1);
}

/* Adds up the threads' losses, and writes the group's sum. */
EW_INLINE void ew_report_loss(ew_i64 own, EW_IN_SHARED ew_i64 *losses, EW_GLOBAL ew_u32 *output) {
    losses[EW_LANE] = own;
    EW_BARRIER();
    if (EW_LANE == 0) {
        for (ew_u32 lane = 1; lane < EW_LANES; lane++)
            own += losses[lane];
        ((EW_GLOBAL ew_i64 *)output)[EW_GROUP] = own;
    }
}
