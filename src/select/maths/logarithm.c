#include "select/maths/logarithm.h"

#include "kernels/optimize/maths.h"

double ew_logarithm(double x) {
    return ew_log64(x);
}

double ew_exponential(double x) {
    return ew_exp64(x);
}
