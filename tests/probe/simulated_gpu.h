/* A back end that runs the probe's own kernel, as C, on simulated caches and a simulated clock. It
 * is the only run of the fine-grained path that needs no GPU. One may be open at a time. */
#ifndef EW_TESTS_PROBE_SIMULATED_GPU_H
#define EW_TESTS_PROBE_SIMULATED_GPU_H

#include "runtime/device.h"
#include "tests/probe/simulator.h"

typedef struct gpu_model {
    machine machine;
    double hertz, launch_seconds, shared_ns;
    double read_rates[3]; /* bytes a second, of each cache and of memory */
    double single_rate, double_rate;
} gpu_model;

/* Its devices' `handle` is a gpu_model. */
extern const ew_device_type simulated_gpu;

#endif
