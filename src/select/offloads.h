#ifndef EW_SELECT_OFFLOADS_H
#define EW_SELECT_OFFLOADS_H

#include "runtime/offload/offload.h"
#include "select/scope.h"

/* Every step of a selection that a device can take over from a job. It ends with NULL. */
extern const ew_offload_kind *const ew_select_offloads[];

/* Tells the runtime how much such work the whole run holds, permutations included. */
void ew_expect_offloads(const ew_scope *scope);

#endif
