/* What comes after a user's source file. The host defines EW_VARIABLES. Names here start with ew_,
 * so that none of the user's macros touches them. */
#if defined(OBJECTIVES) || defined(CONSTRAINTS) || defined(EQUALITIES)
void objective(const double *, int, double *);
#define EW_CALL(ew_x, ew_f) objective(ew_x, EW_VARIABLES, ew_f)
#else
double objective(const double *, int);
#define EW_CALL(ew_x, ew_f) *(ew_f) = objective(ew_x, EW_VARIABLES)
#endif
#ifndef OBJECTIVES
#define OBJECTIVES 1
#endif
#ifndef CONSTRAINTS
#define CONSTRAINTS 0
#endif
#ifndef EQUALITIES
#define EQUALITIES 0
#endif
#define EW_OUTPUTS ((OBJECTIVES) + (CONSTRAINTS) + (EQUALITIES))

/* An output that the function leaves unset is NaN. */
EW_INLINE void ew_call(const double *ew_x, EW_WORK double *ew_outputs) {
    double ew_own[EW_OUTPUTS];
    for (int ew_k = 0; ew_k < EW_OUTPUTS; ew_k++)
        ew_own[ew_k] = EW_NAN64;
    EW_CALL(ew_x, ew_own);
    for (int ew_k = 0; ew_k < EW_OUTPUTS; ew_k++)
        ew_outputs[ew_k] = ew_own[ew_k];
}

#if EW_ON_DEVICE
#if defined(__OPENCL_VERSION__) && EW_VARIABLES > 2048
#error "OpenCL runs a source file on at most 2048 variables"
#endif
EW_INLINE void ew_objective_stage(int ew_stage, ew_team ew_own,
                                  const EW_GLOBAL ew_objective_form *ew_head,
                                  const EW_STATE double *ew_x, EW_WORK double *ew_work) {
    if (ew_own.lane > 0)
        return;
#if defined(__OPENCL_VERSION__)
    /* In OpenCL 1.2 a plain pointer can only point to a thread's own memory. */
    double ew_command_copy[EW_VARIABLES];
    for (int ew_j = 0; ew_j < EW_VARIABLES; ew_j++)
        ew_command_copy[ew_j] = ew_x[ew_j];
    ew_call(ew_command_copy, ew_work);
#else
    ew_call(ew_x, ew_work);
#endif
}
#else
__attribute__((visibility("default")))
const int ew_counts[3] = {OBJECTIVES, CONSTRAINTS, EQUALITIES};

__attribute__((visibility("default"))) void ew_solve(const ew_objective_form *ew_head,
                                                     const double *ew_point_batch, size_t ew_stride,
                                                     size_t ew_count, double *ew_outputs,
                                                     double *ew_work) {
    for (size_t ew_i = 0; ew_i < ew_count; ew_i++)
        ew_call(ew_point_batch + ew_i * ew_stride, ew_outputs + ew_i * EW_OUTPUTS);
}
#endif
