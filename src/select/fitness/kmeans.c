/* The k-means fitness: tight clusters that stand far apart. */
#include <stdio.h>

#include "select/fitness/fitness.h"

extern const char ew_kmeans_text[];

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

static double cost(const ew_view *view, double dimensions) {
    return view->rows.count * 100.0 * dimensions;
}

static size_t scratch_floats(const ew_view *view, size_t dimensions) {
    return view->rows.stride + ew_kernel_scratch_floats(&view->rows, dimensions) +
           view->fitness.clusters * dimensions;
}

static ew_fitness_value score(const ew_view *view, const ew_kernels *kernels,
                              ew_dimensions dimensions, float *distances) {
    uint32_t clusters = view->fitness.clusters;
    float *scratch = distances + view->rows.stride;
    float *centroids = scratch + ew_kernel_scratch_floats(&view->rows, dimensions.count);
    kernels->kmeans(&view->rows, dimensions, clusters, scratch, centroids, distances);
    return (ew_fitness_value){ew_weigh_losses(view, kernels, distances),
                              ew_mean_separation(centroids, clusters, dimensions.count)};
}

static char *source(const ew_fitness_options *fitness) {
    char *text;
    int length = asprintf(&text, "#define CLUSTERS %u\n%s", fitness->clusters, ew_kmeans_text);
    return length < 0 ? NULL : text;
}

/* For each row's cluster. */
static size_t scratch_words(const ew_candidate *candidate) {
    return candidate->stride;
}

static const ew_device_fitness ON_DEVICES = {
    .source = source, .full_group = true, .scratch_words = scratch_words};

const ew_fitness_type ew_kmeans_fitness = {.name = "kmeans",
                                           .unsupervised = true,
                                           .cost = cost,
                                           .scratch_floats = scratch_floats,
                                           .score = score,
                                           .device = &ON_DEVICES};
