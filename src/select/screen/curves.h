/* Tests each column for an effect that is not a straight line, such as a wave or a band. */
#ifndef EW_SELECT_SCREEN_CURVES_H
#define EW_SELECT_SCREEN_CURVES_H

#include "select/maths/matrix.h"
#include "select/targets/target.h"

/* The columns are z-scores of `rows` rows. Raises each one's score to its z, if that is greater:
 * what the means of its bins explain of the target, beyond a line and beyond chance. */
void ew_scan_curves(const ew_kernels *kernels, ew_columns columns, uint32_t rows,
                    const ew_coded_target *target, float *scores);

#endif
