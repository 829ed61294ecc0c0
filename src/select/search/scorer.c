#include "select/search/scorer.h"

#include "base/error.h"

static const double WORST_LOSS = 1e30;

static ew_feature_list features_asked(const ew_problem *problem, ew_subset_request subset,
                                      ew_arena *memory) {
    uint32_t *items = ew_arena_allocate(memory, subset.count, sizeof *items);
    if (!items)
        return (ew_feature_list){0};
    for (uint32_t i = 0; i < subset.count; i++)
        items[i] = subset.view->items[subset.features[i]];
    return ew_features_of(problem, items, subset.count, memory);
}

static bool fill_batch(const ew_problem *problem, bool transformed,
                       const ew_subset_request *subsets, ew_subset_batch *batch, ew_arena *memory) {
    const ew_view *view = subsets->view;
    ew_feature_list *lists = ew_arena_allocate(memory, batch->count, sizeof *lists);
    size_t *starts = ew_arena_allocate(memory, batch->count + 1, sizeof *starts);
    if (!lists || !starts)
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        lists[i] = features_asked(problem, subsets[i], memory);
        if (!lists[i].features)
            return false;
        starts[i + 1] = starts[i] + lists[i].count;
    }
    uint32_t *features = ew_arena_allocate(memory, starts[batch->count], sizeof *features);
    for (size_t i = 0; features && i < batch->count; i++)
        memcpy(features + starts[i], lists[i].features, lists[i].count * sizeof *features);
    *batch = (ew_subset_batch){.count = batch->count,
                               .starts = starts,
                               .features = features,
                               .row_count = view->rows.count,
                               .rows = view->table_rows,
                               .blocks = view->blocks,
                               .target = problem->table->target,
                               .transformed = transformed ? problem->table : NULL};
    return features != NULL;
}

ew_status ew_scorer_ask(const ew_scope *scope, const ew_subset_request *subsets, size_t count,
                        double *losses, ew_error *error) {
    ew_arena memory = {0};
    ew_subset_batch batch = {.count = count};
    ew_status status = EW_OK;
    if (!fill_batch(scope->problem, scope->options->transform != EW_TRANSFORM_NONE, subsets, &batch,
                    &memory))
        status = EW_FAIL_MEMORY(error);
    else if (!scope->options->scorer(&batch, losses, scope->options->user))
        status = EW_FAIL(error, EW_INTERRUPTED, "the scorer ended the selection");
    for (size_t i = 0; status == EW_OK && i < count; i++)
        losses[i] = fmax(-WORST_LOSS, fmin(WORST_LOSS, losses[i]));
    ew_arena_free(&memory);
    return status;
}

ew_status ew_scorer_solve(void *scope, const ew_flow *flow, ew_flow_span span, ew_error *error) {
    ew_arena memory = {0};
    uint32_t count = span.end - span.begin;
    ew_subset_request *subsets = ew_arena_allocate(&memory, count, sizeof *subsets);
    double *losses = ew_arena_allocate(&memory, count, sizeof *losses);
    for (uint32_t i = 0; subsets && i < count; i++) {
        ew_flow_request request;
        flow->describe(flow->context, span.stream, span.begin + i, &request);
        subsets[i] = ew_subset_asked(&request);
    }
    ew_status status = subsets && losses && count
                           ? ew_scorer_ask(scope, subsets, count, losses, error)
                           : EW_FAIL_MEMORY(error);
    for (uint32_t i = 0; status == EW_OK && i < count; i++)
        flow->deliver(flow->context, span.stream, span.begin + i, &(ew_answer){{losses[i]}});
    ew_arena_free(&memory);
    return status;
}
