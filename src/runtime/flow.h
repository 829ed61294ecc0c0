/* Work for all workers at once. A flow has independent streams, such as islands. Each goes through
 * rounds: the CPU makes a round's items, then any workers evaluate them. No stream waits for
 * another, so breeding overlaps with kernels, and one launch holds items of many streams. */
#ifndef EW_RUNTIME_FLOW_H
#define EW_RUNTIME_FLOW_H

#include "runtime/evaluator.h"

/* Items `begin` up to `end` of a stream's present round. */
typedef struct ew_flow_span {
    uint32_t stream, begin, end;
} ew_flow_span;

/* Calls for different streams, and for different items, may run at once. */
typedef struct ew_flow {
    const ew_evaluator *evaluator;
    void *context;
    uint32_t streams;
    /* Ends a stream's round, if one is open, and opens the next. Returns its items; 0 ends it. */
    uint32_t (*advance)(void *context, uint32_t stream);
    void (*describe)(void *context, uint32_t stream, uint32_t item, ew_flow_request *request);
    /* Called once an item, even if several workers evaluated it. */
    void (*deliver)(void *context, uint32_t stream, uint32_t item, const ew_answer *answer);
} ew_flow;

/* Returns when every stream has ended. */
ew_status ew_runtime_flow(ew_runtime *runtime, const ew_flow *flow, ew_error *error);

/* The same, but the CPU takes no items while a device that holds the evaluator can. */
ew_status ew_runtime_flow_on_devices(ew_runtime *runtime, const ew_flow *flow, ew_error *error);

/* Whether a caller may pick between the CPU alone and a flow by their speeds: the CPU is among the
 * workers, and neither a fixed split nor a plan decides the shares. */
bool ew_runtime_may_choose(ew_runtime *runtime);

/* Evaluates and delivers a span on this thread. Returns false without memory. */
bool ew_flow_solve(const ew_flow *flow, ew_flow_span span, ew_workspace *workspace);

/* A flow first waits for the devices that the user named. This waits a moment only, and returns
 * whether they are ready, for a caller that has more to do meanwhile. */
bool ew_runtime_await(ew_runtime *runtime, const ew_evaluator *evaluator);

/* Whether a flow could use more than the CPU. */
bool ew_runtime_has_devices(ew_runtime *runtime);

/* Says how much longer the work would take as it is going. `auto` starts devices only if that is
 * longer than they take to get ready, and a plan calibrates for a share of it. */
void ew_runtime_expect(ew_runtime *runtime, double seconds);

#endif
