/* What the held-out scores do and do not show, in words for every interface. */
#ifndef EW_SELECT_VALIDATE_VERDICT_H
#define EW_SELECT_VALIDATE_VERDICT_H

#include "base/arena.h"
#include "select/targets/target.h"

/* Sets the verdict and its flags, after any permutation test. Returns false without memory. */
bool ew_write_verdict(ew_held_out *held_out, const ew_target_type *target, uint32_t neighbours,
                      ew_arena *arena);

#endif
