/* What one search's workers share. Each device holds it, since one may be compiling or running
 * after the search has ended. */
#ifndef EW_OPTIMIZE_MAPPING_DEVICE_CONTEXT_H
#define EW_OPTIMIZE_MAPPING_DEVICE_CONTEXT_H

#include <pthread.h>
#include <string.h>

#include "optimize/mapping/tuner.h"
#include "optimize/algorithms/swarm/swarm.h"
#include "runtime/open_device.h"

typedef struct ew_mission {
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
    ew_tuner *tuners[EW_MOST_DEVICES];
    ew_error refusal; /* why the forced layout could not be used; else empty */
} ew_mission;

/* An item of a flow: so many generations of an island, or else a point. */
typedef struct ew_errand {
    ew_mission *mission;
    void *subject; /* an ew_swarm, or the coordinates */
    double *outputs;
    uint32_t generations; /* 0 for a point */
} ew_errand;

/* NULL without memory. */
ew_mission *ew_mission_new(ew_objective *objective, const ew_space *space, int forced);
void ew_mission_release(ew_mission *mission);

/* Adds the device's tuner if it has none; NULL without memory. It needs the lock. */
ew_tuner *ew_mission_tuner(ew_mission *mission, const ew_device_info *device);

/* Why no mapping runs on the device. */
ew_status ew_mission_admit(const ew_mission *mission, const ew_device_traits *traits,
                           ew_error *error);

/* A new island in the mission's box, which ew_de_method.destroy frees. NULL without memory. */
ew_swarm *ew_mission_sample(const ew_mission *mission, int rule, uint32_t population, ew_isa isa);

ew_evaluator ew_mission_evaluator(ew_mission *mission, uint64_t id, double cost);

static inline ew_errand ew_errand_in(const ew_request *request) {
    ew_errand errand;
    memcpy(&errand, request, sizeof errand);
    return errand;
}

static inline void ew_errand_ask(ew_request *request, ew_errand errand) {
    _Static_assert(sizeof errand <= sizeof *request, "an errand must fit a request");
    memcpy(request, &errand, sizeof errand);
}

/* Takes a device's answer into the island or the outputs. */
void ew_errand_deliver(ew_errand errand, const ew_answer *answer);

#endif
