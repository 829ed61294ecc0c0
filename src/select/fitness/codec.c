#include "select/fitness/codec.h"

#include "base/memory.h"
#include "select/fitness/fitness.h"

_Static_assert((int)EW_FULL_GROUP <= (int)EW_MOST_GROUP_SIZE,
               "every usable device must run a full group");

enum { WORD = sizeof(uint32_t) };

static ew_launch_header shape_launch(ew_fitness_options fitness, const ew_flow_request *requests,
                                     size_t count, ew_launch *launch) {
    size_t rows = 0;
    for (size_t i = 0; i < count; i++)
        rows = ew_max(rows, ew_subset_asked(&requests[i]).view->rows.count);
    const ew_device_fitness *device = ew_fitness_type_of(fitness.kind)->device;
    size_t groups = 1;
    if (device->rows_a_thread)
        groups = ew_divide_up(rows, (size_t)launch->group_size * device->rows_a_thread(&fitness));
    launch->groups = (uint32_t)(groups * count);
    return (ew_launch_header){.groups_a_candidate = (uint32_t)groups};
}

void ew_subsets_encode(ew_variant variant, const ew_flow_request *requests, size_t count,
                       ew_record *input, ew_launch *launch) {
    ew_fitness_options fitness = ew_variant_fitness(variant);
    const ew_fitness_type *type = ew_fitness_type_of(fitness.kind);
    launch->group_size = variant.words[EW_GROUP_SIZE_WORD];
    ew_launch_header header = shape_launch(fitness, requests, count, launch);
    EW_RECORD_VALUE(input, header);
    /* The next free word of the input, of the output and of the scratch. */
    size_t list = (sizeof header + count * sizeof(ew_candidate)) / WORD;
    size_t centroids = launch->groups * sizeof(int64_t) / WORD, scratch = 0;
    for (size_t i = 0; i < count; i++) {
        ew_subset_request subset = ew_subset_asked(&requests[i]);
        ew_candidate candidate = {
            .view = (uint32_t)(subset.view->resident_offset / (EW_TILE * sizeof(float))),
            .rows = subset.view->rows.count,
            .stride = subset.view->stride,
            .outputs = subset.view->outputs,
            .features = ew_view_count_columns(subset.view, subset.features, subset.count),
            .dimensions = (uint32_t)list,
            .dimension_count = ew_view_count_dimensions(subset.view, subset.features, subset.count),
            .centroids = (uint32_t)centroids,
            .scratch = (uint32_t)scratch};
        EW_RECORD_VALUE(input, candidate);
        list += candidate.dimension_count;
        if (type->unsupervised)
            centroids += (size_t)fitness.clusters * candidate.dimension_count;
        if (type->device->scratch_words)
            scratch += type->device->scratch_words(&candidate);
    }
    launch->output_size = centroids * WORD;
    launch->scratch_size = scratch * WORD;
    input->failed |= (list | centroids | scratch | header.groups_a_candidate * count) > INT32_MAX;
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
        if (ew_fitness_type_of(fitness.kind)->unsupervised)
            answers[i].values[1] =
                ew_mean_separation((const float *)output + candidates[i].centroids,
                                   fitness.clusters, candidates[i].dimension_count);
    }
}
