/* Something to compute for each item of a flow, with the same bits on the CPU and on any device.
 * Requests and answers are opaque to the runtime. */
#ifndef EW_RUNTIME_EVALUATOR_H
#define EW_RUNTIME_EVALUATOR_H

#include "runtime/device.h"
#include "runtime/job.h"

typedef union ew_flow_request {
    const void *pointers[4];
    unsigned char bytes[32];
} ew_flow_request;

typedef union ew_answer {
    double values[2];
    /* Of a `bulky` type, whose item may be a whole stretch of a search. */
    struct {
        const void *output; /* on a device, valid during delivery; NULL if solved in place */
        uint64_t evaluations;
    } bulk;
} ew_answer;

/* Chooses among an evaluator type's programs. */
typedef union ew_variant {
    uint32_t words[4];
    void *pointers[2];
} ew_variant;

typedef struct ew_evaluator ew_evaluator;
typedef struct ew_open_device ew_open_device;

typedef struct ew_evaluator_type {
    /* On the CPU. Returns false without memory. */
    bool (*solve)(const ew_flow_request *request, ew_workspace *workspace, ew_answer *answer);
    /* The kernel text, which the caller frees; NULL without memory. A type that has several
     * programs leaves this out, and builds them in `check`. */
    char *(*source)(ew_variant variant);
    /* Appends a launch's input to the empty record, and sets the rest of the launch. */
    void (*encode)(ew_variant variant, const ew_flow_request *requests, size_t count,
                   ew_record *input, ew_launch *launch);
    void (*decode)(ew_variant variant, const ew_launch *launch, const void *output, size_t count,
                   ew_answer *answers);
    /* Puts known questions to a device, through ew_device_verify. */
    ew_status (*check)(ew_variant variant, ew_open_device *device, ew_error *error);
    /* Optional: count the users of what a variant points to. A device may be compiling long after
     * the search has ended. */
    void (*hold)(ew_variant variant);
    void (*release)(ew_variant variant);
    bool bulky;
} ew_evaluator_type;

struct ew_evaluator {
    const ew_evaluator_type *type;
    ew_variant variant;
    /* The data that requests refer to. A device uploads it once for each id. */
    uint64_t id;
    const ew_bytes *parts;
    size_t part_count, bytes;
    double cost; /* rough multiply-adds of one request */
};

/* What the worker that gave this answer is credited with. */
static inline uint64_t ew_answer_evaluations(const ew_evaluator *evaluator,
                                             const ew_answer *answer) {
    return evaluator->type->bulky ? answer->bulk.evaluations : 1;
}

/* Fails unless the device answers just as the CPU does. The evaluator has one part. */
ew_status ew_device_verify(ew_open_device *device, const ew_evaluator *evaluator,
                           const ew_flow_request *requests, size_t count, ew_error *error);

#endif
