/* What was learnt: a range takes its worker's latency, plus its work on the shared curve over that
 * worker's speed. */
#ifndef EW_BALANCE_MODEL_H
#define EW_BALANCE_MODEL_H

#include "balance/axis.h"
#include "balance/curve.h"
#include "balance/line.h"
#include "base/sort.h"

enum { EW_TIMINGS = 6 };

/* The iterations that a worker spent on one range. Times are compared as logarithms, so noise and
 * variances are relative. */
typedef struct ew_timing {
    uint32_t first, last; /* knots */
    double log_seconds;   /* the mean, restated whenever the worker is seen to change */
    double count;
    double drift; /* the variance of the worker's unseen change from here to the next timing */
    double jump;  /* that change, as fitted */
} ew_timing;

typedef struct ew_timing_history {
    ew_timing timings[EW_TIMINGS]; /* the newest first */
    int count;
    double idle;      /* iterations since it last had items */
    double age;       /* iterations since the newest timing began */
    double latest;    /* the logarithm of its latest time */
    double trend;     /* a short mean of how far its times fell from the timing's */
    double suspect;   /* a surprise that waits to be seen again, or 0 */
    double accepted;  /* a surprise of the iteration before that was acted on, or 0 */
    double own_noise; /* variance, over `own_samples` */
    double own_samples;
    double noise;        /* the variance of one time */
    double fit_variance; /* the variance of the fitted time for the newest range */
    double retries;      /* moves that followed ew_balance_model_discount_slack; they fade */
    bool discounted;
    bool repeated; /* whether the latest time was for the range of the one before */
} ew_timing_history;

typedef struct ew_balance_fit ew_balance_fit;

typedef struct ew_balance_model {
    size_t workers;
    uint64_t iterations;
    ew_curve curve;
    ew_line *lines; /* in units of `scale` seconds */
    ew_timing_history *histories;
    /* Iterations may differ in length for all workers alike, which says nothing about the split. */
    double log_scale, scale, scale_variance;
    double noise, noise_rounds; /* the typical worker's deviation */
    double volatility;          /* the variance of a speed's change in an iteration */
    double caution;             /* above 0 where surprises have tended to pass at once */
    double since_repeat;        /* iterations since the noise could last be measured */
    uint32_t *knots;            /* of the present cuts */
    double *misses;             /* the logarithm of each latest time over what was expected */
    double *samples;            /* scratch, one a cut */
    ew_sort_item *sorted;       /* scratch, two a worker */
    ew_balance_fit *fit;
} ew_balance_model;

/* False without memory. */
bool ew_balance_model_start(ew_balance_model *model, size_t workers, ew_arena *arena);
/* Call it with the first cuts, and whenever they change. There is one more than workers. */
void ew_balance_model_recut(ew_balance_model *model, const ew_balance_axis *axis,
                            const size_t *cuts);
/* Adds a time for each worker that has items. At least one of them is positive. */
void ew_balance_model_observe(ew_balance_model *model, const double *seconds);

/* When no move promises much (`stuck`), a worker that ends far too early may be held back by a
 * wrong estimate, which no time can refute while it stays there. So its older timings lose their
 * weight. */
void ew_balance_model_discount_slack(ew_balance_model *model, bool stuck);

/* Flattens the curve, and keeps of each worker only its latest timing. */
void ew_balance_model_forget(ew_balance_model *model);

static inline bool ew_balance_model_is_busy(const ew_balance_model *model, size_t worker) {
    return model->knots[worker] != model->knots[worker + 1];
}

/* For the worker's present range, in units of the scale. */
static inline double ew_balance_model_seconds(const ew_balance_model *model, size_t worker) {
    double work = ew_curve_between(&model->curve, model->knots[worker], model->knots[worker + 1]);
    return ew_balance_model_is_busy(model, worker) ? ew_line_seconds(model->lines[worker], work)
                                                   : 0;
}

#endif
