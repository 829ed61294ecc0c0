/* A GPU, or anything else that OpenCL drives, as far as the runtime needs it: a few programs, one
 * resident buffer, and launches that overlap. Adding a back end is a folder and a line in
 * discovery.c. No driver is loaded before a call here needs it, and none is ever unloaded.
 * Neither CUDA nor PoCL survives fork: the child of a process that has made any of these calls must
 * make none. */
#ifndef EW_RUNTIME_DEVICE_H
#define EW_RUNTIME_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/record.h"

/* What an analytic model knows of a device. It steers where work runs, and never a result.
 * A back end starts from ew_usual_traits and overwrites what its driver claims. Measurements may
 * overwrite any rate, latency or cache size in turn. */
typedef struct ew_device_traits {
    bool doubles;   /* it has IEEE double precision, with denormals and a fused multiply-add */
    bool denormals; /* it keeps those of single precision too */
    bool probed;    /* some figures were measured */
    double units, hertz;
    double warp;                          /* threads that share an instruction */
    double unit_threads, unit_groups;     /* resident at once */
    double group_threads;                 /* that any kernel may have */
    double group_shared, unit_shared;     /* bytes; 0 if shared memory is only ordinary memory */
    double cache_bytes;                   /* of the last level */
    double fma_rate;                      /* in double precision, a second, on all units */
    double cache_rate, memory_rate;       /* bytes a second, on all units */
    double shared_latency, cache_latency; /* seconds */
    double memory_latency, launch_latency;
} ew_device_traits;

/* The driver's own words, without typical values: 0 where it is silent. Units are as above. */
typedef struct ew_device_claims {
    double hertz, cache_bytes, memory_rate, fma_rate;
    unsigned cache_level, line_bytes;
} ew_device_claims;

/* A typical device with these units and this clock, either of which may be 0 for unknown. */
ew_device_traits ew_usual_traits(bool is_cpu, double units, double hertz);

enum {
    EW_MOST_DEVICES = 32,
    EW_DEVICE_SLOTS = 2, /* launches in flight at once */
    EW_DEVICE_PROGRAMS = 5,
    EW_PASS_WORDS = 12,
    EW_MOST_GROUP_SIZE = 128 /* a device that cannot run such groups is unavailable */
};

typedef struct ew_device_type ew_device_type;
typedef struct ew_device_catalogue ew_device_catalogue;

typedef struct ew_device_info {
    const ew_device_type *type;
    char id[24]; /* such as cuda:0 */
    char name[128];
    char driver[160];  /* with the versions of the driver and the compiler */
    char problem[384]; /* why it is unavailable; empty if it is usable */
    uint64_t memory;   /* bytes */
    bool is_cpu;
    ew_device_traits traits;
    ew_device_claims claims;
    /* These tell the hardware apart. Either is all zero if the driver does not give it. */
    char pci_address[32];
    unsigned char uuid[16];
    /* The back end's own: CUDA's number and sm, and OpenCL's handles. */
    int ordinal, architecture;
    void *platform, *handle;
} ew_device_info;

typedef struct ew_bytes {
    const void *start;
    size_t size;
} ew_bytes;

/* One run of a kernel that has two further arguments: the words, as a structure, and in OpenCL the
 * shared memory, which in CUDA is the `extern __shared__` array. It starts when the last has ended.
 */
typedef struct ew_pass {
    uint32_t program, groups, group_size, shared_bytes;
    uint32_t words[EW_PASS_WORDS];
    /* Either makes `submit` wait until the device is idle, before this pass or after it. */
    bool starts_clock, stops_clock;
    double seconds;    /* `submit` sets this where the clock stops */
    uint32_t notes[4]; /* the caller's own */
} ew_pass;

/* Runs the program's one kernel, whose arguments are four global pointers:
 *   ew_kernel(const float *resident, const ew_u32 *input, ew_u32 *output, ew_u32 *scratch)
 * The output and the scratch start with any content; the scratch may have size 0. */
typedef struct ew_launch {
    ew_bytes input;
    size_t output_size, scratch_size;
    uint32_t groups, group_size;
    ew_record passes; /* of ew_pass; if there are any, they run in place of program 0's one grid */
    bool in_place;    /* the passes change the input, and that is what comes back */
    const ew_device_info *device; /* for whoever encodes or decodes the launch */
} ew_launch;

static inline ew_pass *ew_launch_passes(const ew_launch *launch, size_t *count) {
    *count = launch->passes.size / sizeof(ew_pass);
    return (ew_pass *)launch->passes.bytes;
}

/* All calls on one open device come from one thread. After a failure, which is EW_NO_MEMORY if the
 * device lacks memory, only `close` follows. `build` and `upload` find no launch in flight. */
struct ew_device_type {
    const char *name; /* what its ids start with */
    /* Adds every device, usable or not, and every reason why there may be fewer than expected. */
    void (*list)(ew_device_catalogue *catalogue);
    ew_status (*open)(const ew_device_info *info, void **device, ew_error *error);
    void (*close)(void *device);
    /* Replaces a program. `source` is self-contained, in the dialect of kernels/portable.h. */
    ew_status (*build)(void *device, int program, const char *source, ew_error *error);
    /* Writes a piece of the resident buffer, which has `total` bytes; another total may lose its
     * content. The piece may be freed on return. */
    ew_status (*upload)(void *device, size_t total, size_t offset, ew_bytes piece, ew_error *error);
    /* Queues the transfers and the kernel without waiting. The input may be reused on return. */
    ew_status (*submit)(void *device, int slot, const ew_launch *launch, ew_error *error);
    /* Sleeps until that launch has ended. `*output` is valid until the slot's next submit. */
    ew_status (*wait)(void *device, int slot, const void **output, ew_error *error);
};

/* Looks up an id such as opencl:1, loading only that id's driver. EW_BAD_INPUT, with the cause, if
 * the device is missing or unusable. */
ew_status ew_device_find(const char *id, ew_device_info *info, ew_error *error);

/* What `--devices auto` may use beside the CPU: each usable device once, and none that is the CPU
 * again. `infos` has room for EW_MOST_DEVICES. Returns their count. */
size_t ew_devices_for_auto(ew_device_info *infos);

/* Whether both are one piece of hardware, perhaps seen through two drivers. Equal names prove
 * nothing. */
bool ew_device_same(const ew_device_info *a, const ew_device_info *b);

#endif
