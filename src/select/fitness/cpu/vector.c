/* The vector kernels. The build compiles this file once for each instruction set. */
#include "select/fitness/cpu/cholesky.h"
#include "select/fitness/cpu/integers.h"
#include "select/fitness/cpu/kmeans.h"
#include "select/fitness/cpu/loops.h"
#include "select/fitness/cpu/neighbours.h"
#include "select/fitness/cpu/products.h"
#include "select/fitness/cpu/signs.h"

const ew_kernels LANES_KERNELS = EW_ALL_KERNELS;
