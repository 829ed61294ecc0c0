/* Some rows and features of a table, scaled and laid out for the kernels, and their fitness. */
#ifndef EW_SELECT_PREPARE_VIEW_H
#define EW_SELECT_PREPARE_VIEW_H

#include "kernels/launch.h"
#include "runtime/job.h"
#include "select/fitness/cpu/kernels.h"
#include "select/prepare/scaler.h"

typedef struct ew_view_plan {
    ew_row_list rows;       /* ascending */
    const uint32_t *blocks; /* one a listed row, below the table's rows; NULL for the units */
    const uint32_t *items;  /* the view's features, which it numbers from 0 in this order */
    uint32_t item_count;
    const ew_scaler *scaler;
    ew_fitness fitness;
    float penalty; /* of the ridge fitness */
} ew_view_plan;

typedef struct ew_view {
    ew_fitness_options fitness;
    const ew_fitness_type *type;
    ew_rows rows; /* a view of products keeps only their count and stride */
    uint32_t dimensions;
    uint32_t stride;           /* of the storage */
    uint32_t outputs;          /* of the coded target, in a view of products; else 0 */
    uint32_t classes;          /* 0 for a numeric target */
    uint32_t *table_rows;      /* for each of its own */
    uint32_t *blocks;          /* likewise */
    const uint32_t *items;     /* the plan's */
    uint32_t *first_dimension; /* one an item, and the end; NULL when each has one */
    uint32_t *columns;         /* how many each item has; NULL without feature groups */
    float *storage; /* laid out as kernels/launch.h says, so a device takes it as it is */
    size_t bytes, resident_offset;
} ew_view;

/* Make the storage of a view whose rows and dimensions are counted: for rows, or for products.
 * Earlier storage becomes the caller's. They return false without memory. */
bool ew_view_allocate(ew_view *view);
bool ew_view_allocate_products(ew_view *view, uint32_t outputs);

static inline float *ew_view_row(const ew_view *view, size_t row) {
    return view->storage + row * view->stride;
}

/* Call ew_view_free even after a failure. */
ew_status ew_view_build(ew_runtime *runtime, const ew_problem *problem, const ew_view_plan *plan,
                        ew_view *view, ew_error *error);
void ew_view_free(ew_view *view);

/* A loss; or for kmeans the mean distance to the centroids and the mean distance between them. */
typedef struct ew_fitness_value {
    double loss, separation;
} ew_fitness_value;

/* `features` are the view's, ascending. Returns false without memory. */
bool ew_view_score(const ew_view *view, const uint32_t *features, uint32_t count,
                   ew_workspace *workspace, ew_fitness_value *value);

/* The parts of that which a device's host shares. The list is `features` itself where it can be. */
uint32_t ew_view_count_dimensions(const ew_view *view, const uint32_t *features, uint32_t count);
uint32_t ew_view_count_columns(const ew_view *view, const uint32_t *features, uint32_t count);
const uint32_t *ew_view_list_dimensions(const ew_view *view, const uint32_t *features,
                                        uint32_t count, uint32_t *room);
double ew_mean_loss(int64_t total, uint32_t rows);
double ew_mean_separation(const float *centroids, uint32_t clusters, size_t dimensions);

/* Turns the two means of kmeans into the sums that are reported. */
void ew_kmeans_sums(ew_fitness_value value, size_t rows, uint32_t clusters, double *within,
                    double *between);

#endif
