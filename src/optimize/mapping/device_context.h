/* What one search's workers share. Each device holds it, since one may be compiling or running
 * after the search has ended. */
#ifndef EW_OPTIMIZE_MAPPING_DEVICE_CONTEXT_H
#define EW_OPTIMIZE_MAPPING_DEVICE_CONTEXT_H

#include <pthread.h>
#include <string.h>

#include "optimize/algorithms/swarm/swarm.h"
#include "optimize/mapping/tuner.h"
#include "runtime/open_device.h"

typedef struct ew_device_context {
    atomic_int users;
    ew_objective *objective;
    ew_space space; /* points into `box` and `integer` */
    double *box;
    bool *integer;
    ew_bytes resident[2];    /* the form and the box */
    int forced;              /* a layout, or how to tune */
    atomic_bool has_islands; /* so that points are only a generation that the budget cut short */
    pthread_mutex_t lock;    /* guards the rest */
    int tuner_count;
    ew_mapping_tuner *tuners[EW_MOST_DEVICES];
    ew_error refusal; /* why the forced layout could not be used; else empty */
} ew_device_context;

/* An item of a flow: so many generations of an island or of a stretch, or else a point. */
typedef struct ew_work_item {
    ew_device_context *context;
    void *subject; /* an ew_swarm, an ew_stretch, or the coordinates */
    double *outputs;
    uint32_t generations; /* 0 for a point */
    bool is_stretch;      /* which is the only item of its flow */
} ew_work_item;

/* NULL without memory. */
ew_device_context *ew_device_context_new(ew_objective *objective, const ew_space *space,
                                         int forced);
void ew_device_context_release(ew_device_context *context);

/* Adds the device's tuner if it has none; NULL without memory. It needs the lock. */
ew_mapping_tuner *ew_device_context_tuner(ew_device_context *context, const ew_device_info *device);

/* What a generation of the workload is expected to take on the slowest device that is ready; 0 if
 * none is. It takes the lock. */
double ew_device_context_slowest_seconds(ew_device_context *context, ew_mapping_workload workload);

/* Why no mapping runs on the device. */
ew_status ew_device_context_admit(const ew_device_context *context, const ew_device_traits *traits,
                                  ew_error *error);

/* A new island in the device context's box, which ew_de_algorithm.destroy frees. NULL without
 * memory. */
ew_swarm *ew_device_context_sample(const ew_device_context *context, int rule, uint32_t population,
                                   ew_isa isa);

static inline ew_work_item ew_work_item_in(const ew_flow_request *request) {
    ew_work_item work_item;
    memcpy(&work_item, request, sizeof work_item);
    return work_item;
}

static inline void ew_work_item_ask(ew_flow_request *request, ew_work_item work_item) {
    _Static_assert(sizeof work_item <= sizeof *request, "a work item must fit a request");
    memcpy(request, &work_item, sizeof work_item);
}

#endif
