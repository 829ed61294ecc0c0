#include "select/maths/logarithm.h"

#include "kernels/optimize/maths.h"

double ew_logarithm(double x) {
    return ew_log64(x);
}
