/* Scoring subsets of views, as work that any worker can do. */
#ifndef EW_SELECT_FITNESS_EVALUATOR_H
#define EW_SELECT_FITNESS_EVALUATOR_H

#include <string.h>

#include "runtime/evaluator.h"
#include "select/prepare/view.h"

typedef struct ew_subset_request {
    const ew_view *view;
    const uint32_t *features; /* the view's, ascending */
    uint32_t count;
} ew_subset_request;

_Static_assert(sizeof(ew_subset_request) <= sizeof(ew_flow_request),
               "a request must fit its envelope");

static inline void ew_ask_for_subset(ew_flow_request *request, ew_subset_request subset) {
    memcpy(request, &subset, sizeof subset);
}

static inline ew_subset_request ew_subset_asked(const ew_flow_request *request) {
    ew_subset_request subset;
    memcpy(&subset, request, sizeof subset);
    return subset;
}

static inline ew_fitness_value ew_fitness_answered(const ew_answer *answer) {
    return (ew_fitness_value){answer->values[0], answer->values[1]};
}

/* An evaluator with no view yet. `parts` has room for all that will be added. */
ew_evaluator ew_subset_evaluator(uint64_t id, const ew_bytes *parts);

/* Gives the view its place in a device's memory. `part` is the evaluator's next one.
 * A device runs one program at a time, so views of different fitnesses keep to the CPU. */
void ew_evaluator_add_view(ew_evaluator *evaluator, ew_bytes *part, ew_view *view, size_t features);

/* A variant holds the fitness, and then the threads in a group. */
enum { EW_GROUP_SIZE_WORD = 3 };

static inline ew_fitness_options ew_variant_fitness(ew_variant variant) {
    return (ew_fitness_options){
        .kind = variant.words[0], .neighbours = variant.words[1], .clusters = variant.words[2]};
}

#endif
