#include "select/fitness/evaluator.h"

#include "base/error.h"
#include "base/memory.h"
#include "kernels/random.h"
#include "select/fitness/codec.h"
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

enum { ROWS = 133, DIMENSIONS = 35, CLASSES = 3, HEAVY = 1 << 10 };

static bool make_view(ew_fitness_options fitness, uint32_t rows, ew_view *view) {
    uint32_t stride = (uint32_t)ew_round_up(rows, EW_TILE);
    *view = (ew_view){.fitness = fitness,
                      .type = ew_fitness_type_of(fitness.kind),
                      .dimensions = DIMENSIONS,
                      .rows = {rows, stride, fitness.neighbours, .shared_blocks = true}};
    if (!ew_view_allocate(view))
        return false;
    ew_random random = ew_random_stream(rows, 0, 0, 0);
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t class = row * CLASSES / rows;
        ew_view_row(view, EW_TARGET_ROW)[row] = (float)class;
        ew_view_row(view, EW_BLOCK_ROW)[row] = (float)ew_random_below(&random, rows);
        ew_view_row(view, EW_WEIGHT_ROW)[row] = (float)(EW_LOSS_UNIT + row) * HEAVY;
        for (uint32_t d = 0; d < DIMENSIONS; d++) {
            uint32_t levels = d < 2 ? 3 : 1000003;
            ew_view_row(view, EW_FIRST_VALUE_ROW + d)[row] =
                3 * (float)ew_random_below(&random, levels) / (float)levels - 1.4F;
        }
    }
    return true;
}

static bool finish_view(ew_view *view) {
    uint32_t strata[ROWS];
    ew_problem problem = {.target = &ew_class_target, .strata = strata, .stratum_count = CLASSES};
    view->table_rows = ew_allocate(ROWS, sizeof *view->table_rows);
    for (uint32_t row = 0; view->table_rows && row < ROWS; row++) {
        view->table_rows[row] = row;
        strata[row] = (uint32_t)view->rows.target[row];
    }
    return view->table_rows && view->type->finish_view(view, &problem, 0.01F, &ew_plain_kernels);
}

/* The known-answer check. Its questions reach every thread of a group, both formulas, ties,
 * shared blocks and a padded tile. Rounding shows too, as the losses weigh far more than usual. */
static ew_status check(ew_variant variant, ew_open_device *device, ew_error *error) {
    static const uint32_t sizes[] = {2, EW_DIRECT_DIMENSIONS, EW_DIRECT_DIMENSIONS + 1, DIMENSIONS};
    enum { QUESTIONS = sizeof sizes / sizeof *sizes };
    ew_fitness_options fitness = ew_variant_fitness(variant);
    ew_view view;
    if (!make_view(fitness, ROWS, &view) || (view.type->finish_view && !finish_view(&view))) {
        ew_view_free(&view);
        return EW_FAIL_MEMORY(error);
    }
    ew_bytes part = {0};
    ew_evaluator evaluator = ew_subset_evaluator(0, &part);
    ew_evaluator_add_view(&evaluator, &part, &view, DIMENSIONS);
    uint32_t features[DIMENSIONS];
    ew_flow_request requests[QUESTIONS];
    for (uint32_t i = 0; i < DIMENSIONS; i++)
        features[i] = i;
    for (size_t i = 0; i < QUESTIONS; i++)
        ew_ask_for_subset(&requests[i], (ew_subset_request){&view, features, sizes[i]});
    ew_status status = ew_device_verify(device, &evaluator, requests, QUESTIONS, error);
    ew_view_free(&view);
    return status;
}

static const ew_evaluator_type ON_THE_CPU = {.solve = solve};
static const ew_evaluator_type ANYWHERE = {.solve = solve,
                                           .source = source,
                                           .encode = ew_subsets_encode,
                                           .decode = ew_subsets_decode,
                                           .check = check};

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
