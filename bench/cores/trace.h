/* The jobs of a run, with the time that each took on one core. */
#ifndef EW_BENCH_CORES_TRACE_H
#define EW_BENCH_CORES_TRACE_H

#include <stddef.h>

typedef struct traced_batch traced_batch;

/* A job computes for `seconds`, then waits for the batch, if any, and goes on with the next. */
typedef struct traced_step {
    double seconds;
    traced_batch *batch;
    struct traced_step *next;
    traced_batch *within; /* that the job belongs to; NULL for the run itself */
} traced_step;

struct traced_batch {
    traced_step *jobs; /* the first step of each */
    size_t count, most_threads;
    traced_step *after;
    size_t started, ended;
    traced_batch *later; /* among those that are open */
};

/* The seconds of the run if idle cores always take the next job of the oldest batch, at no cost. It
 * uses the trace up. */
double replay(traced_step *run, size_t cores);

#endif
