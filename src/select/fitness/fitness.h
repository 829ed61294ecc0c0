/* The fitnesses. A new one is a value of ew_fitness, an ew_fitness_type, and a line in the registry
 * of fitness.c. */
#ifndef EW_SELECT_FITNESS_FITNESS_H
#define EW_SELECT_FITNESS_FITNESS_H

#include "kernels/launch.h"
#include "select/prepare/view.h"

/* What a search pays for each item, on top of the loss. */
typedef enum ew_pricing {
    EW_NO_PRICES,
    EW_PRICE_LUCK,      /* what an item could gain by luck */
    EW_PRICE_DIMENSIONS /* only its further dimensions and its cost, since tuning limits the size */
} ew_pricing;

/* How a fitness runs on a device. */
typedef struct ew_device_fitness {
    /* The kernel text, which the caller frees; NULL without memory. */
    char *(*source)(const ew_fitness_options *fitness);
    bool full_group; /* else one warp serves a view of few rows */
    /* Optional: how many rows a thread scores. Without it, one group takes a whole candidate. */
    uint32_t (*rows_a_thread)(const ew_fitness_options *fitness);
    /* Optional: the words of scratch that a candidate needs. */
    size_t (*scratch_words)(const ew_candidate *candidate);
} ew_device_fitness;

struct ew_fitness_type {
    const char *name;
    bool unsupervised;            /* it has two objectives of its own, and ignores a target */
    const ew_target_type *target; /* classes, or a number of any kind; NULL for both */
    bool few_classes;             /* it takes at most EW_MAX_REPORTED_CLASSES */
    ew_model_kind model;          /* that it aims at */
    bool balances_classes;        /* rows are sorted by class, and each class weighs the same */
    bool plain_scores;            /* z-scores have no fences */
    bool resampled;               /* by default, searches on resamples vote */
    bool by_neighbours;           /* so the shortlist looks for features that matter together */
    bool tuned; /* inner folds set its penalty and its size, and give its starts */
    ew_pricing pricing;

    /* Optional: turns a view of rows into what `score` reads. False without memory. */
    bool (*finish_view)(ew_view *view, const ew_problem *problem, float penalty,
                        const ew_kernels *kernels);
    /* Rough multiply-adds of a score. */
    double (*cost)(const ew_view *view, double dimensions);
    size_t (*scratch_floats)(const ew_view *view, size_t dimensions);
    ew_fitness_value (*score)(const ew_view *view, const ew_kernels *kernels,
                              ew_dimensions dimensions, float *scratch);
    const ew_device_fitness *device; /* NULL if it runs on the CPU alone */
};

extern const ew_fitness_type ew_margin_fitness, ew_error_fitness, ew_regression_fitness,
    ew_kmeans_fitness, ew_linear_fitness, ew_ridge_fitness;

/* NULL for EW_FITNESS_AUTO, and for a value outside the enum. */
const ew_fitness_type *ew_fitness_type_of(ew_fitness kind);

/* The weighted mean of a loss a row. */
double ew_weigh_losses(const ew_view *view, const ew_kernels *kernels, const float *losses);

#endif
