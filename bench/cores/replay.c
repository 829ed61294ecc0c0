#include <math.h>
#include <stdlib.h>

#include "bench/cores/trace.h"

typedef struct core {
    traced_step *step; /* NULL while it is idle */
    double until;
} core;

static traced_step *take_job(traced_batch **open) {
    for (traced_batch *batch; (batch = *open); open = &batch->later) {
        if (batch->most_threads && batch->started - batch->ended == batch->most_threads)
            continue;
        if (batch->started + 1 == batch->count)
            *open = batch->later;
        return &batch->jobs[batch->started++];
    }
    return NULL;
}

/* Returns what the core goes on with, if anything. */
static traced_step *end_step(const traced_step *step, traced_batch **open) {
    if (!step->batch)
        return step->within && ++step->within->ended == step->within->count ? step->within->after
                                                                            : NULL;
    while (*open)
        open = &(*open)->later;
    *open = step->batch;
    return NULL;
}

double replay(traced_step *run, size_t cores) {
    core *all = calloc(cores, sizeof *all);
    if (!all)
        return NAN;
    traced_batch *open = NULL;
    double now = 0;
    for (*all = (core){run, run->seconds};;) {
        core *first = NULL;
        for (core *own = all; own < all + cores; own++) {
            if (!own->step && (own->step = take_job(&open)))
                own->until = now + own->step->seconds;
            if (own->step && (!first || own->until < first->until))
                first = own;
        }
        if (!first)
            break;
        now = first->until;
        if ((first->step = end_step(first->step, &open)))
            first->until = now + first->step->seconds;
    }
    free(all);
    return now;
}
