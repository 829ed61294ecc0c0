#include "select/fitness/device/codec.h"

#include "base/memory.h"
#include "kernels/launch.h"

_Static_assert((int)EW_FULL_GROUP <= (int)EW_MOST_GROUP_SIZE,
               "every usable device must run a full group");

enum { WORD = sizeof(uint32_t) };

static ew_launch_header shape_launch(ew_fitness_options fitness, const ew_request *requests,
                                     size_t count, ew_launch *launch) {
    size_t rows = 0;
    for (size_t i = 0; i < count; i++)
        rows = ew_max(rows, ew_subset_asked(&requests[i]).view->rows.count);
    bool clustering = fitness.kind == EW_FITNESS_KMEANS;
    uint32_t neighbours =
        fitness.kind == EW_FITNESS_MARGIN ? EW_MARGIN_NEIGHBOURS : fitness.neighbours;
    size_t groups =
        clustering
            ? 1
            : ew_divide_up(rows, (size_t)launch->group_size * EW_QUERIES_A_THREAD(neighbours));
    launch->groups = (uint32_t)(groups * count);
    return (ew_launch_header){.groups_a_candidate = (uint32_t)groups};
}

void ew_subsets_encode(ew_variant variant, const ew_request *requests, size_t count,
                       ew_record *input, ew_launch *launch) {
    ew_fitness_options fitness = ew_variant_fitness(variant);
    launch->group_size = variant.words[EW_GROUP_SIZE_WORD];
    ew_launch_header header = shape_launch(fitness, requests, count, launch);
    EW_RECORD_VALUE(input, header);
    /* The next free word of the input, of the output and of the scratch. */
    size_t list = (sizeof header + count * sizeof(ew_candidate)) / WORD;
    size_t centroids = launch->groups * sizeof(int64_t) / WORD, owners = 0;
    for (size_t i = 0; i < count; i++) {
        ew_subset_request subset = ew_subset_asked(&requests[i]);
        ew_candidate candidate = {
            .view = (uint32_t)(subset.view->resident_offset / (EW_TILE * sizeof(float))),
            .rows = subset.view->rows.count,
            .stride = subset.view->rows.stride,
            .features = ew_view_count_columns(subset.view, subset.features, subset.count),
            .dimensions = (uint32_t)list,
            .dimension_count = ew_view_count_dimensions(subset.view, subset.features, subset.count),
            .centroids = (uint32_t)centroids,
            .owners = (uint32_t)owners};
        EW_RECORD_VALUE(input, candidate);
        list += candidate.dimension_count;
        if (fitness.kind == EW_FITNESS_KMEANS) {
            centroids += (size_t)fitness.clusters * candidate.dimension_count;
            owners += candidate.stride;
        }
    }
    launch->output_size = centroids * WORD;
    launch->scratch_size = owners * WORD;
    input->failed |= (list | centroids | owners | header.groups_a_candidate * count) > INT32_MAX;
    for (size_t i = 0; i < count; i++) {
        ew_subset_request subset = ew_subset_asked(&requests[i]);
        size_t dimensions = ew_view_count_dimensions(subset.view, subset.features, subset.count);
        uint32_t *room = ew_record_extend(input, dimensions * WORD);
        if (room &&
            ew_view_list_dimensions(subset.view, subset.features, subset.count, room) != room)
            memcpy(room, subset.features, dimensions * WORD);
    }
}

void ew_subsets_decode(ew_variant variant, const ew_launch *launch, const void *output,
                       size_t count, ew_answer *answers) {
    ew_fitness_options fitness = ew_variant_fitness(variant);
    const ew_launch_header *header = launch->input.start;
    const ew_candidate *candidates = (const ew_candidate *)(header + 1);
    const uint64_t *losses = output;
    for (size_t i = 0; i < count; i++) {
        uint64_t total = 0;
        for (uint32_t group = 0; group < header->groups_a_candidate; group++)
            total += *losses++;
        answers[i] = (ew_answer){{ew_mean_loss((int64_t)total, candidates[i].rows), 0}};
        if (fitness.kind == EW_FITNESS_KMEANS)
            answers[i].values[1] =
                ew_mean_separation((const float *)output + candidates[i].centroids,
                                   fitness.clusters, candidates[i].dimension_count);
    }
}
