// Lets a host compiler take CUDA text. A group's threads are fibres that take turns at each
// barrier. All state is static, so the driver double runs one launch at a time.
#include <ucontext.h>

#define __CUDACC__ 1
#define __device__
#define __global__
#define __forceinline__ inline
#define __shared__ static
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...)
#define fmaf __builtin_fmaf
#define sqrtf __builtin_sqrtf
#define fminf __builtin_fminf
#define fmaxf __builtin_fmaxf
#define fabsf __builtin_fabsf
#define __popc __builtin_popcount
#define __ffs __builtin_ffs

extern "C" {
double fma(double, double, double), sqrt(double), fabs(double), copysign(double, double);
double rint(double), floor(double), ceil(double), trunc(double), round(double),
    fmod(double, double);
double ew_shared[(96 << 10) / sizeof(double)]; // the `extern __shared__` array
}

#define __double_as_longlong(value) __builtin_bit_cast(long long, (double)(value))
#define __longlong_as_double(bits) __builtin_bit_cast(double, (long long)(bits))

static struct { unsigned x; } threadIdx, blockIdx, blockDim, gridDim;

static inline float __uint_as_float(unsigned bits) {
    return __builtin_bit_cast(float, bits);
}

static inline unsigned __float_as_uint(float value) {
    return __builtin_bit_cast(unsigned, value);
}

static inline void atomicMax(unsigned *place, unsigned value) {
    *place = value > *place ? value : *place;
}

static inline int __clz(int bits) {
    return bits ? __builtin_clz(bits) : 32;
}

namespace shim {

// A kernel that takes only the pointers never sees the words.
struct words {
    unsigned values[12];
};
using kernel_function = void (*)(void *, void *, void *, void *, words);

struct fibre {
    void *place[5];
    bool started, finished;
    alignas(64) char stack[64 << 10];
};

static fibre fibres[1024];
static void *scheduler[5];
static kernel_function kernel;
static void *const *arguments;

// The built-in jumps, unlike swapcontext, make no system call and do not upset the sanitizers.
__attribute__((noipa)) static void jump(void **place) {
    __builtin_longjmp(place, 1);
}

__attribute__((noipa)) static void give_way() {
    if (!__builtin_setjmp(fibres[threadIdx.x].place))
        jump(scheduler);
}

static void serve() {
    for (;;) {
        kernel(arguments[0], arguments[1], arguments[2], arguments[3], *(words *)arguments[4]);
        fibres[threadIdx.x].finished = true;
        give_way();
    }
}

__attribute__((noipa)) static void start(fibre &own) {
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = own.stack;
    context.uc_stack.ss_size = sizeof own.stack;
    makecontext(&context, serve, 0);
    own.started = true;
    setcontext(&context);
}

__attribute__((noipa)) static void resume(fibre &own) {
    if (__builtin_setjmp(scheduler))
        return;
    if (own.started)
        jump(own.place);
    start(own);
}

static void run_group() {
    __builtin_memset(ew_shared, 0xFF, sizeof ew_shared);
    for (unsigned lane = 0; lane < blockDim.x; lane++)
        fibres[lane].finished = false;
    for (unsigned running = blockDim.x; running > 0;) {
        for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++) {
            fibre &own = fibres[threadIdx.x];
            if (own.finished)
                continue;
            resume(own);
            running -= own.finished;
        }
    }
}

} // namespace shim

static inline void __syncthreads() {
    shim::give_way();
}

extern "C" void shim_launch(shim::kernel_function kernel, unsigned groups, unsigned lanes,
                            void *const *arguments) {
    shim::kernel = kernel;
    shim::arguments = arguments;
    gridDim.x = groups;
    blockDim.x = lanes;
    for (blockIdx.x = 0; blockIdx.x < groups; blockIdx.x++)
        shim::run_group();
}
