#include "select/fitness/evaluator.h"

#include "select/fitness/device/codec.h"
#include "select/fitness/fitness.h"

enum { MOST_ROWS_FOR_A_WARP = 192 };

static bool solve(const ew_flow_request *request, ew_workspace *workspace, ew_answer *answer) {
    ew_subset_request subset = ew_subset_asked(request);
    ew_fitness_value value;
    if (!ew_view_score(subset.view, subset.features, subset.count, workspace, &value))
        return false;
    *answer = (ew_answer){{value.loss, value.separation}};
    return true;
}

static char *source(ew_variant variant) {
    ew_fitness_options fitness = ew_variant_fitness(variant);
    return ew_fitness_type_of(fitness.kind)->device->source(&fitness);
}

static const ew_evaluator_type ON_THE_CPU = {.solve = solve};
static const ew_evaluator_type ANYWHERE = {.solve = solve,
                                           .source = source,
                                           .encode = ew_subsets_encode,
                                           .decode = ew_subsets_decode,
                                           .check = ew_subsets_check};

ew_evaluator ew_subset_evaluator(uint64_t id, const ew_bytes *parts) {
    return (ew_evaluator){.type = &ON_THE_CPU, .id = id, .parts = parts};
}

void ew_evaluator_add_view(ew_evaluator *evaluator, ew_bytes *part, ew_view *view,
                           size_t features) {
    const ew_device_fitness *device = view->type->device;
    ew_fitness_options fitness = view->fitness;
    if (evaluator->part_count == 0 && device) {
        evaluator->type = &ANYWHERE;
        evaluator->variant = (ew_variant){{fitness.kind, fitness.neighbours, fitness.clusters,
                                           device->full_group ? EW_FULL_GROUP : EW_WARP}};
    }
    if (ew_variant_fitness(evaluator->variant).kind != fitness.kind)
        evaluator->type = &ON_THE_CPU;
    view->resident_offset = evaluator->bytes;
    evaluator->bytes += view->bytes;
    *part = (ew_bytes){view->storage, view->bytes};
    evaluator->part_count++;
    if (device && device->rows_a_thread && view->rows.count > MOST_ROWS_FOR_A_WARP)
        evaluator->variant.words[EW_GROUP_SIZE_WORD] = EW_FULL_GROUP;
    evaluator->cost = fmax(evaluator->cost, view->type->cost(view, (double)features));
}
