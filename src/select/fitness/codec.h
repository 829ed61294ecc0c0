/* The host's side of the device kernels: members of the subsets' ew_evaluator_type. */
#ifndef EW_SELECT_FITNESS_CODEC_H
#define EW_SELECT_FITNESS_CODEC_H

#include "select/fitness/evaluator.h"

void ew_subsets_encode(ew_variant variant, const ew_flow_request *requests, size_t count,
                       ew_record *input, ew_launch *launch);
void ew_subsets_decode(ew_variant variant, const ew_launch *launch, const void *output,
                       size_t count, ew_answer *answers);

#endif
