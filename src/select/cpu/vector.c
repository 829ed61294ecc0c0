/* The vector kernels. The build compiles this file once for each instruction set. */
#if defined(__AVX512F__)
#include "select/cpu/lanes_avx512.h"
#define KERNELS ew_avx512_kernels
#elif defined(__AVX2__)
#include "select/cpu/lanes_avx2.h"
#define KERNELS ew_avx2_kernels
#else
#include "select/cpu/lanes_neon.h"
#define KERNELS ew_neon_kernels
#endif

#include "select/cpu/tiles.h"

#include "select/cpu/kmeans.h"
#include "select/cpu/neighbours.h"

static int64_t total(const float *losses, const float *weights, uint32_t count) {
    return ew_total_loss(losses, weights, count);
}

const ew_kernels KERNELS = {margin, error, squared_error, kmeans, total, add_distances};
