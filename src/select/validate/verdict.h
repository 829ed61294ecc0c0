/* What the held-out scores do and do not show, in words for every interface. */
#ifndef EW_SELECT_VALIDATE_VERDICT_H
#define EW_SELECT_VALIDATE_VERDICT_H

#include "base/arena.h"
#include "evowatt/held_out.h"

/* Sets the verdict and its flags, after any permutation test. Returns false without memory. */
bool ew_write_verdict(ew_held_out *held_out, uint32_t neighbours, ew_arena *arena);

#endif
