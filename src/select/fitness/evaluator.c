#include "select/fitness/evaluator.h"

#include "select/fitness/device/codec.h"
#include "select/fitness/device/source.h"

enum { MOST_ROWS_FOR_A_WARP = 192 };

static bool solve(const ew_request *request, ew_workspace *workspace, ew_answer *answer) {
    ew_subset_request subset = ew_subset_asked(request);
    ew_fitness_value value;
    if (!ew_view_score(subset.view, subset.features, subset.count, workspace, &value))
        return false;
    *answer = (ew_answer){{value.loss, value.separation}};
    return true;
}

static char *source(ew_variant variant) {
    ew_fitness_options fitness = ew_variant_fitness(variant);
    return ew_select_device_source(&fitness);
}

ew_evaluator ew_subset_evaluator(const ew_fitness_options *fitness, uint64_t id,
                                 const ew_bytes *parts) {
    static const ew_evaluator_type type = {.solve = solve,
                                           .source = source,
                                           .encode = ew_subsets_encode,
                                           .decode = ew_subsets_decode,
                                           .check = ew_subsets_check};
    static const ew_evaluator_type cpu_type = {.solve = solve};
    return (ew_evaluator){
        .type = fitness->kind == EW_FITNESS_LINEAR ? &cpu_type : &type,
        .variant = {{fitness->kind, fitness->neighbours, fitness->clusters,
                     fitness->kind == EW_FITNESS_KMEANS ? EW_FULL_GROUP : EW_WARP}},
        .id = id,
        .parts = parts};
}

void ew_evaluator_add_view(ew_evaluator *evaluator, ew_bytes *part, ew_view *view,
                           size_t features) {
    view->resident_offset = evaluator->bytes;
    evaluator->bytes += view->bytes;
    *part = (ew_bytes){view->storage, view->bytes};
    evaluator->part_count++;
    if (view->rows.count > MOST_ROWS_FOR_A_WARP)
        evaluator->variant.words[EW_GROUP_SIZE_WORD] = EW_FULL_GROUP;
    double rows = view->rows.count,
           partners = view->fitness.kind == EW_FITNESS_KMEANS ? 100 : rows / 2;
    evaluator->cost = fmax(evaluator->cost, rows * partners * (double)features);
}
