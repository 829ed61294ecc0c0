#include <math.h>

#include "base/memory.h"
#include "runtime/job.h"

/* Multiply-adds that outlast the handing over of a range. */
static const double LEAST_RANGE_COST = 2e5;
enum { RANGES_A_THREAD = 4 };

typedef struct ranges {
    ew_range_loop *loop;
    const void *context;
    size_t turns, count;
} ranges;

static bool run_range(void *context, size_t index, ew_workspace *workspace) {
    (void)workspace;
    const ranges *all = context;
    return all->loop(all->context, all->turns * index / all->count,
                     all->turns * (index + 1) / all->count);
}

bool ew_run_ranges(ew_runtime *runtime, ew_range_loop *loop, const void *context, size_t count,
                   double cost) {
    size_t most = (size_t)fmin((double)count, (double)count * cost / LEAST_RANGE_COST);
    size_t idle = runtime && most > 1 ? ew_runtime_idle_threads(runtime) : 0;
    if (idle == 0)
        return loop(context, 0, count);
    ranges all = {loop, context, count, ew_min(most, RANGES_A_THREAD * (idle + 1))};
    return ew_run_each(runtime, run_range, &all, all.count);
}
