/* Scores one subset of a view on the CPU. */
#include "base/memory.h"
#include "select/fitness/linear.h"
#include "select/prepare/view.h"

uint32_t ew_view_count_dimensions(const ew_view *view, const uint32_t *features, uint32_t count) {
    if (!view->first_dimension)
        return count;
    uint32_t dimensions = 0;
    for (uint32_t i = 0; i < count; i++)
        dimensions += view->first_dimension[features[i] + 1] - view->first_dimension[features[i]];
    return dimensions;
}

uint32_t ew_view_count_columns(const ew_view *view, const uint32_t *features, uint32_t count) {
    uint32_t columns = view->columns ? 0 : count;
    for (uint32_t i = 0; view->columns && i < count; i++)
        columns += view->columns[features[i]];
    return columns;
}

const uint32_t *ew_view_list_dimensions(const ew_view *view, const uint32_t *features,
                                        uint32_t count, uint32_t *room) {
    if (!view->first_dimension)
        return features;
    uint32_t *next = room;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t d = view->first_dimension[features[i]];
             d < view->first_dimension[features[i] + 1]; d++)
            *next++ = d;
    return room;
}

double ew_mean_loss(int64_t total, uint32_t rows) {
    return (double)total / EW_LOSS_UNIT / rows;
}

static double cluster_pairs(uint32_t clusters) {
    return clusters * (clusters - 1.0) / 2;
}

double ew_mean_separation(const float *centroids, uint32_t clusters, size_t dimensions) {
    double sum = 0;
    for (size_t a = 0; a < clusters; a++) {
        for (size_t b = 0; b < a; b++) {
            double squares = 0;
            for (size_t d = 0; d < dimensions; d++) {
                double gap = (double)centroids[a * dimensions + d] - centroids[b * dimensions + d];
                squares += gap * gap;
            }
            sum += sqrt(squares);
        }
    }
    return sum / cluster_pairs(clusters);
}

void ew_kmeans_sums(ew_fitness_value value, size_t rows, uint32_t clusters, double *within,
                    double *between) {
    *within = value.loss * (double)rows;
    *between = value.separation * cluster_pairs(clusters);
}

bool ew_view_score(const ew_view *view, const uint32_t *features, uint32_t count,
                   ew_workspace *workspace, ew_fitness_value *value) {
    const ew_rows *rows = &view->rows;
    const ew_kernels *kernels = ew_kernels_for(workspace->isa);
    ew_dimensions dimensions = {.count = ew_view_count_dimensions(view, features, count),
                                .features = ew_view_count_columns(view, features, count)};
    size_t kernel_floats = view->fitness.kind == EW_FITNESS_LINEAR
                               ? ew_linear_scratch_floats(rows, view->classes, dimensions.count)
                               : ew_kernel_scratch_floats(rows, dimensions.count);
    size_t centroid_floats = (size_t)view->fitness.clusters * dimensions.count;
    float *losses = ew_workspace_scratch(
        workspace,
        (rows->stride + kernel_floats + centroid_floats + dimensions.count) * sizeof(float));
    if (!losses)
        return false;
    float *scratch = losses + rows->stride, *centroids = scratch + kernel_floats;
    dimensions.list =
        ew_view_list_dimensions(view, features, count, (uint32_t *)(centroids + centroid_floats));

    value->separation = 0;
    if (view->fitness.kind == EW_FITNESS_MARGIN) {
        kernels->margin(rows, dimensions, scratch, losses);
    } else if (view->fitness.kind == EW_FITNESS_ERROR) {
        kernels->error(rows, dimensions, scratch, losses);
    } else if (view->fitness.kind == EW_FITNESS_REGRESSION) {
        kernels->squared_error(rows, dimensions, scratch, losses);
    } else if (view->fitness.kind == EW_FITNESS_LINEAR) {
        ew_linear_losses(kernels, rows, view->classes, dimensions, scratch, losses);
    } else {
        kernels->kmeans(rows, dimensions, view->fitness.clusters, scratch, centroids, losses);
        value->separation = ew_mean_separation(centroids, view->fitness.clusters, dimensions.count);
    }
    value->loss = ew_mean_loss(
        kernels->total(losses, ew_view_row(view, EW_WEIGHT_ROW), rows->count), rows->count);
    return true;
}
