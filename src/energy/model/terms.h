/* The terms of the regressions: which there are for some knobs, their values and their names. */
#ifndef EW_ENERGY_MODEL_TERMS_H
#define EW_ENERGY_MODEL_TERMS_H

#include <stdint.h>

#include "evowatt/plan.h"

/* The knobs come first, each over its scale. */
typedef enum ew_term_variable {
    EW_CPU_SHARE = EW_KNOBS,
    EW_GPU_USED, /* 1 if it has a share */
    EW_VOLTAGE,  /* Mei's, at the core clock */
    EW_SPEED,    /* the time at the scales, over the time here */
    EW_CPU_BUSY, /* as shares of the time */
    EW_GPU_BUSY,
    EW_VARIABLES
} ew_term_variable;

/* A product of powers of the variables. */
typedef struct ew_power_product {
    int8_t powers[EW_VARIABLES];
    int8_t steep; /* 0, or 1 + the variable whose power is multiplied by the fit's steepness */
    ew_side side;
} ew_power_product;

/* What is expected of a shape before any sample is seen. Missing it by a factor of e counts as
 * much as one sample whose relative error is `hold`. */
typedef struct ew_prior {
    const double *values; /* ends with 0 */
    double usual, hold;
} ew_prior;

/* value^norm is a sum of coefficients times term^norm. Where terms have sides, only the greater of
 * the CPU's sum and the GPU's counts. */
typedef struct ew_term_sum {
    ew_power_product terms[EW_MOST_TERMS];
    size_t count;
    ew_prior norm, steepness;
    bool plain; /* ordinary least squares, not relative errors and coefficients from 0 */
    bool sided;
} ew_term_sum;

/* What a fit knows of the knobs. */
typedef struct ew_knob_layout {
    ew_form form;
    bool uses[EW_KNOBS], varies[EW_KNOBS];
    ew_setting scales;
} ew_knob_layout;

bool ew_knob_layout_suits_mei(const ew_knob_layout *layout);
void ew_formulas_for(const ew_knob_layout *layout, ew_term_sum *time, ew_term_sum *power);

/* Those that depend on the time are left at 1. */
void ew_variables_at(const ew_knob_layout *layout, const ew_setting *setting,
                     double variables[EW_VARIABLES]);
double ew_term_value(const ew_power_product *term, double steepness,
                     const double variables[EW_VARIABLES]);
void ew_term_name(const ew_power_product *term, double steepness, char name[EW_TERM_NAME]);

#endif
