/* Turns work items into a launch of kernels/optimize/search.cl, and its output into answers. */
#ifndef EW_OPTIMIZE_MAPPING_LAUNCH_H
#define EW_OPTIMIZE_MAPPING_LAUNCH_H

#include "optimize/mapping/device_context.h"
#include "optimize/mapping/stretch.h"

/* A launch while its passes are being listed. Its work items are all points, all islands of one
 * size, or one stretch, whose islands then count as the items. */
typedef struct ew_launch_draft {
    const ew_device_context *context;
    ew_launch *launch;
    ew_algorithm_graph algorithm;
    uint32_t items;
    uint32_t least_steps, most_steps; /* that an island is to run; 1 for points */
    uint32_t first_slots, slots;      /* the most trials that one has at step 0, and later */
    bool opens;                       /* step 0 is some island's generation 0 */
    const ew_stretch *stretch;        /* or NULL */
    size_t meetings_added;
} ew_launch_draft;

/* Some of the launch's items, through some of its steps. */
typedef struct ew_launch_range {
    uint32_t first_item, items, first_step, steps;
} ew_launch_range;

/* Writes the input, and no pass yet. */
ew_launch_draft ew_draft_launch(const ew_flow_request *requests, size_t count, ew_record *input,
                                ew_launch *launch);
/* `seconds` is what a generation is expected to take. A stretch's ranges must come in order and
 * have all its islands; each gets the meetings within it and at its end. */
void ew_draft_add(ew_launch_draft *draft, ew_launch_layout layout, ew_launch_range range,
                  double seconds);

/* As ew_evaluator_type has them. The device's tuner picks the mappings, and learns their times. */
void ew_work_items_encode(ew_variant variant, const ew_flow_request *requests, size_t count,
                          ew_record *input, ew_launch *launch);
void ew_work_items_decode(ew_variant variant, const ew_launch *launch, const void *output,
                          size_t count, ew_answer *answers);

/* Takes a device's answer into the islands or the outputs. */
void ew_work_item_deliver(ew_work_item work_item, const ew_answer *answer);

/* Of an island that has come back from a device. */
static inline uint32_t ew_steps_taken(const ew_population *population) {
    return (uint32_t)(population->until[0] < population->until[1] ? population->until[0]
                                                                  : population->until[1]);
}

#endif
