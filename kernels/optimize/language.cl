/* What comes before a user's source file: C's mathematical functions, with the same bits on every
 * worker. The host looks for "#define NAME(" here, to learn which those are. */
#include "kernels/optimize/more_maths.h"
#include "kernels/optimize/team.h"

/* Every vendor rounds these exactly. The wrappers make an integer argument a double, as in C. */
#define EW_EXACT_1(name)                                                                           \
    EW_INLINE double ew_exact_##name(double x) {                                                   \
        return name(x);                                                                            \
    }
#define EW_EXACT_2(name)                                                                           \
    EW_INLINE double ew_exact_##name(double x, double y) {                                         \
        return name(x, y);                                                                         \
    }
EW_EXACT_1(sqrt)
EW_EXACT_1(fabs)
EW_EXACT_1(floor)
EW_EXACT_1(ceil)
EW_EXACT_1(trunc)
EW_EXACT_1(rint)
EW_EXACT_1(round)
EW_EXACT_2(fmod)
EW_EXACT_2(copysign)

EW_INLINE double ew_exact_fma(double x, double y, double z) {
    return fma(x, y, z);
}

EW_INLINE int ew_abs(int x) {
    return x < 0 ? -x : x;
}

#undef exp
#define exp(x) ew_exp64(x)
#undef exp2
#define exp2(x) ew_exp2_64(x)
#undef expm1
#define expm1(x) ew_expm1_64(x)
#undef log
#define log(x) ew_log64(x)
#undef log2
#define log2(x) ew_log2_64(x)
#undef log10
#define log10(x) ew_log10_64(x)
#undef log1p
#define log1p(x) ew_log1p64(x)
#undef cbrt
#define cbrt(x) ew_cbrt64(x)
#undef sin
#define sin(x) ew_checked_sin64(x)
#undef cos
#define cos(x) ew_checked_cos64(x)
#undef tan
#define tan(x) ew_tan64(x)
#undef asin
#define asin(x) ew_asin64(x)
#undef acos
#define acos(x) ew_acos64(x)
#undef atan
#define atan(x) ew_atan64(x)
#undef sinh
#define sinh(x) ew_sinh64(x)
#undef cosh
#define cosh(x) ew_cosh64(x)
#undef tanh
#define tanh(x) ew_tanh64(x)
#undef pow
#define pow(x, y) ew_pow64(x, y)
#undef hypot
#define hypot(x, y) ew_hypot64(x, y)
#undef atan2
#define atan2(x, y) ew_atan2_64(x, y)
#undef fmin
#define fmin(x, y) ew_fmin64(x, y)
#undef fmax
#define fmax(x, y) ew_fmax64(x, y)
#undef sqrt
#define sqrt(x) ew_exact_sqrt(x)
#undef fabs
#define fabs(x) ew_exact_fabs(x)
#undef floor
#define floor(x) ew_exact_floor(x)
#undef ceil
#define ceil(x) ew_exact_ceil(x)
#undef trunc
#define trunc(x) ew_exact_trunc(x)
#undef rint
#define rint(x) ew_exact_rint(x)
#undef round
#define round(x) ew_exact_round(x)
#undef fmod
#define fmod(x, y) ew_exact_fmod(x, y)
#undef copysign
#define copysign(x, y) ew_exact_copysign(x, y)
#undef fma
#define fma(x, y, z) ew_exact_fma(x, y, z)
#undef abs
#define abs(x) ew_abs(x)
#undef isnan
#define isnan(x) (!(ew_exact_fabs(x) <= EW_INFINITY64))
#undef isinf
#define isinf(x) (ew_exact_fabs(x) == EW_INFINITY64)
#undef isfinite
#define isfinite(x) (ew_exact_fabs(x) < EW_INFINITY64)
#undef M_PI
#define M_PI EW_PI
#undef M_E
#define M_E EW_E
#undef INFINITY
#define INFINITY EW_INFINITY64
#undef NAN
#define NAN EW_NAN64

/* A table outside any function. The word is OpenCL's own. */
#if !defined(__OPENCL_VERSION__)
#define constant static const
#endif
