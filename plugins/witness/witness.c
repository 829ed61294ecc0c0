/* Shows `evowatt compare` where a program runs. The dynamic linker loads this through LD_AUDIT
 * (rtld-audit(7)) into each process of one untimed run. It appends lines to $EVOWATT_WITNESS:
 *
 *     start PROGRAM FIRST_ARGUMENT
 *     file PATH                   of the program, and of each library
 *     driver LIBRARY              that could reach a GPU
 *     gpu|cpu|accelerator NAME    of a device that accepted a kernel, as its driver gives it */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "evowatt/status.h"
#include "runtime/backends/opencl/api.h"

enum { QUEUE_DEVICE = 0x1091, TYPE_GPU = 4 }; /* CL_QUEUE_DEVICE, CL_DEVICE_TYPE_GPU */
enum { MOST_DEVICES = 64, NAME_SIZE = 256 };

typedef enum role { UNWATCHED, OPENCL_LAUNCH, CUDA_LAUNCH, CUDA_LOOKUP } role;

/* Every watched function takes at most eleven words and returns 0 for success. The ABIs of x86-64
 * and AArch64 let one signature forward them all. */
#define PARAMETERS                                                                                 \
    void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i, void *j,      \
        void *k
typedef int any_function(PARAMETERS);

/* clang-format off */
#define SLOTS(X) \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) \
    X(16) X(17) X(18) X(19) X(20) X(21) X(22) X(23) X(24) X(25) X(26) X(27) X(28) X(29) X(30) X(31)
/* clang-format on */
enum { SLOT_COUNT = 32 };

static struct slot {
    void *_Atomic original;
    _Atomic role purpose;
} slots[SLOT_COUNT];
static _Atomic uintptr_t seen_devices[MOST_DEVICES];
static char log_path[4096];

static void note(const char *kind, const char *first, const char *second) {
    char line[4 * NAME_SIZE];
    snprintf(line, sizeof line, "%s %.700s%s%.200s", kind, first, *second ? " " : "", second);
    size_t length = strcspn(line, "\n");
    line[length] = '\n';
    int file = open(log_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file >= 0 && write(file, line, length + 1) < 0)
        log_path[0] = '\0';
    if (file >= 0)
        close(file);
}

/* glibc passes a constructor the arguments of main. */
__attribute__((constructor)) static void start(int count, char **arguments) {
    const char *path = getenv("EVOWATT_WITNESS");
    snprintf(log_path, sizeof log_path, "%s", path ? path : "");
    note("start", count > 0 ? basename(arguments[0]) : "", count > 1 ? arguments[1] : "");
}

static bool is_new(uintptr_t device) {
    for (size_t i = 0; i < MOST_DEVICES; i++) {
        uintptr_t there = 0;
        if (atomic_compare_exchange_strong(&seen_devices[i], &there, device))
            return true;
        if (there == device)
            break;
    }
    return false;
}

/* A function of the program's own copy of the library that holds `sibling`. */
static void *function_beside(void *sibling, const char *name) {
    Dl_info where;
    void *library = dladdr(sibling, &where)
                        ? dlmopen(LM_ID_BASE, where.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                        : NULL;
    return library ? dlsym(library, name) : NULL;
}

static void note_opencl_device(void *launch, void *queue) {
    typedef int32_t query(void *, uint32_t, size_t, void *, size_t *);
    static query *_Atomic ask_queue;
    if (!ask_queue)
        ask_queue = (query *)function_beside(launch, "clGetCommandQueueInfo");
    void *device = NULL;
    if (!ask_queue || ask_queue(queue, QUEUE_DEVICE, sizeof device, &device, NULL) ||
        !is_new((uintptr_t)device))
        return;
    query *ask = (query *)function_beside(launch, "clGetDeviceInfo");
    uint64_t type = 0;
    char name[NAME_SIZE] = "";
    if (!ask || ask(device, EW_CL_DEVICE_TYPE, sizeof type, &type, NULL))
        return;
    ask(device, EW_CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    /* A simulator claims every type. */
    note(type & EW_CL_DEVICE_TYPE_CPU ? "cpu" : type & TYPE_GPU ? "gpu" : "accelerator", name, "");
}

static void note_cuda_device(void *launch) {
    typedef unsigned device_query(int *);
    typedef unsigned name_query(char *, int, int);
    static device_query *_Atomic ask_context;
    if (!ask_context)
        ask_context = (device_query *)function_beside(launch, "cuCtxGetDevice");
    int device = -1;
    if (ask_context && ask_context(&device) != 0)
        device = -1;
    if (!is_new((uintptr_t)device + 2))
        return;
    name_query *ask = (name_query *)function_beside(launch, "cuDeviceGetName");
    char name[NAME_SIZE] = "";
    note("gpu", ask && ask(name, sizeof name - 1, device) == 0 ? name : "a CUDA device", "");
}

static bool starts(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static role role_of(const char *name) {
    static const char *const launches[] = {"cuLaunchKernel", "cuLaunchKernelEx",
                                           "cuLaunchCooperativeKernel", "cuGraphLaunch"};
    for (size_t i = 0; i < sizeof launches / sizeof *launches; i++)
        if (starts(name, launches[i]) && strchr("_", name[strlen(launches[i])]))
            return CUDA_LAUNCH;
    if (starts(name, "cuGetProcAddress"))
        return CUDA_LOOKUP;
    bool opencl = !strcmp(name, "clEnqueueNDRangeKernel") || !strcmp(name, "clEnqueueTask");
    return opencl ? OPENCL_LAUNCH : UNWATCHED;
}

static void *watched(const char *name, void *original);

/* CUDA's run time gets the driver's functions from cuGetProcAddress(name, &function, ...). */
static int after(const struct slot *slot, int result, void *first, void *second) {
    if (result == 0 && slot->purpose == CUDA_LOOKUP)
        *(void **)second = watched(first, *(void **)second);
    else if (result == 0 && slot->purpose == CUDA_LAUNCH)
        note_cuda_device(slot->original);
    else if (result == 0 && slot->purpose == OPENCL_LAUNCH)
        note_opencl_device(slot->original, first);
    return result;
}

#define DEFINE_STAND_IN(n)                                                                         \
    static int stand_in_##n(PARAMETERS) {                                                          \
        any_function *original = (any_function *)slots[n].original;                                \
        return after(&slots[n], original(a, b, c, d, e, f, g, h, i, j, k), a, b);                  \
    }
#define NAME_STAND_IN(n) stand_in_##n,
SLOTS(DEFINE_STAND_IN)
static any_function *const stand_ins[SLOT_COUNT] = {SLOTS(NAME_STAND_IN)};

static void *watched(const char *name, void *original) {
    role purpose = original ? role_of(name) : UNWATCHED;
    for (size_t i = 0; purpose && i < SLOT_COUNT; i++) {
        void *there = NULL;
        if (atomic_compare_exchange_strong(&slots[i].original, &there, original) ||
            there == original || (void *)stand_ins[i] == original) {
            slots[i].purpose = purpose;
            return (void *)stand_ins[i];
        }
    }
    return original;
}

/* NOLINTBEGIN: link.h fixes these signatures. */
EW_API unsigned la_version(unsigned version) {
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

EW_API unsigned la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie) {
    static const char *const drivers[] = {"libcuda.so",  "libOpenCL.so", "libnvidia-opencl",
                                          "libamdhip64", "libamdocl",    "libhsa-runtime",
                                          "libze_",      "libigdrcl",    "libvulkan",
                                          "libEGL",      "libGLX"};
    enum { WATCHED_DRIVERS = 2 };
    (void)space, (void)cookie;
    const char *name = basename(map->l_name);
    char path[PATH_MAX];
    if (realpath(*name ? map->l_name : "/proc/self/exe", path))
        note("file", path, "");
    for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++) {
        if (starts(name, drivers[i])) {
            note("driver", name, "");
            return i < WATCHED_DRIVERS ? LA_FLG_BINDTO : LA_FLG_BINDFROM;
        }
    }
    return LA_FLG_BINDFROM;
}

EW_API uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *from, uintptr_t *to,
                              unsigned *flags, const char *name) {
    (void)index, (void)from, (void)to, (void)flags;
    return (uintptr_t)watched(name, (void *)symbol->st_value);
}
/* NOLINTEND */
