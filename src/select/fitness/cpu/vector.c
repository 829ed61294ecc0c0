/* The vector kernels. The build compiles this file once for each instruction set. */
#include "select/fitness/cpu/kmeans.h"
#include "select/fitness/cpu/neighbours.h"
#include "select/fitness/cpu/products.h"

static int64_t total(const float *losses, const float *weights, uint32_t count) {
    return ew_total_loss(losses, weights, count);
}

const ew_kernels LANES_KERNELS = {margin,        error,   squared_error, kmeans,      total,
                                  add_distances, combine, dots,          exponentiate};
