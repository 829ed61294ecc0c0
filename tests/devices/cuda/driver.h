/* A test double of libcuda.so.1, for use with that of NVRTC. Nothing that is queued happens before
 * it is waited for, fresh memory holds NaNs, and a page that faults follows each buffer. A call
 * without a context, a stale handle, a copy out of bounds or a leak aborts the process.
 *
 *   EW_CUDA_DOUBLE_DEVICES        how many, up to 8 (1)
 *   EW_CUDA_DOUBLE_VERSION        the driver's, 1000 * major + 10 * minor (13000)
 *   EW_CUDA_DOUBLE_SM             (90)
 *   EW_CUDA_DOUBLE_MEMORY         bytes of each device (2^30)
 *   EW_CUDA_DOUBLE_IDS            "none": no PCI address or UUID; "slices": one address for all
 *   EW_CUDA_DOUBLE_START_SECONDS  that a context takes to make (0)
 *   EW_CUDA_DOUBLE_DELAY          seconds that each launch takes at least, one after another (0)
 *   EW_CUDA_DOUBLE_FAULT          KIND or KIND:N, where N counts from 1 in each context:
 *       init        the driver does not start
 *       prohibited  the compute mode forbids contexts
 *       open        no context can be made
 *       load        no module loads
 *       launch:N    the device is lost at the Nth launch
 *       wait:N      the device is lost at the Nth wait for an event
 *       memory:N    the Nth allocation of device memory and all later ones fail
 *       wrong:N     the Nth launch and all later ones give wrong output
 *       hang:N      the Nth wait for an event hangs
 *       copy:N      a copy of N bytes or more to the device hangs
 *   EW_CUDA_DOUBLE_HANG_SECONDS   how long it hangs (for ever)
 *   EW_CUDA_DOUBLE_FAULT_DEVICE   the one device that has the fault and the delays (all) */
#ifndef EW_TESTS_CUDA_DRIVER_H
#define EW_TESTS_CUDA_DRIVER_H

#include "runtime/backends/cuda/api.h"
#include "tests/devices/double.h"

EW_CUDA_FUNCTIONS(DOUBLE_EXPORT)

/* clang-format off */
#define DOUBLE_ERRORS(X) \
    X(CUDA_ERROR_INVALID_VALUE, 1) \
    X(CUDA_ERROR_DEVICE_UNAVAILABLE, 46) \
    X(CUDA_ERROR_INVALID_IMAGE, 200) \
    X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209) \
    X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222) \
    X(CUDA_ERROR_NOT_FOUND, 500) \
    X(CUDA_ERROR_LAUNCH_FAILED, 719) \
    X(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803)
/* clang-format on */
enum { DOUBLE_ERRORS(EW_LIBRARY_CONSTANT) };

enum { KERNEL_ARGUMENTS = 4, KERNEL_WORDS = 12, USUAL_SHARED = 48 << 10, MOST_SHARED = 96 << 10 };

typedef enum object_kind { DEVICE_MEMORY, PINNED_MEMORY, MODULE, STREAM, EVENT } object_kind;

/* Anything that a context owns. A handle is a pointer to one. */
typedef struct object {
    struct object *next;
    object_kind kind;
    int uses;               /* by queued steps */
    char *bytes;            /* memory */
    size_t size;            /* memory */
    void *library, *kernel; /* module */
    unsigned most_shared;   /* module */
    struct step *steps;     /* stream: those still to happen */
    unsigned long queued;   /* stream: steps so far; event: those of its stream that it follows */
    unsigned long done;     /* stream */
    bool corrupt;           /* stream: its last launch was to go wrong */
    struct object *stream;  /* event */
} object;

/* Each thread has its own, since the back end shares nothing between two that open one device. */
struct CUctx_st {
    int device, holders;
    unsigned failure; /* sticks, as a lost device's does */
    object *objects;
    size_t allocated;
    unsigned long launches, waits, allocations;
    double busy_until;
};

ew_cu_context current_context(void);
object *add_object(object_kind kind);
/* Finds a live object by its handle, or memory by a range within it; NULL if there is none. */
object *find_object(object_kind kind, const void *handle);
object *find_memory(object_kind kind, const void *start, size_t size);
unsigned remove_object(object *unused);

int driver_version(void);
int device_architecture(void);
/* The N of this kind of fault on this device, or 0 if it is not to happen. */
unsigned long fault_point(const char *kind, int device);
double delay_of(const char *variable, int device);

/* After the pointers, `arguments` has the address of the words. */
void run_kernel(const object *module, unsigned groups, unsigned lanes, void *const *arguments);

static inline char *host_view(ew_cu_address address) {
    return (char *)address; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
