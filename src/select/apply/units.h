/* What the training rows' values of each selected feature were like, to tell a cohort that was
 * measured in other units. It holds summaries only. */
#ifndef EW_SELECT_APPLY_UNITS_H
#define EW_SELECT_APPLY_UNITS_H

#include "select/prepare/scaling.h"

/* All zero for a feature of categories, or a constant one. */
typedef struct ew_usual_values {
    float median, mean, deviation;
    float low, high;      /* these bound nearly all of every class */
    float first, last;    /* these bound the middle 80% of every class */
    float least_spread;   /* of a class, from its quartiles */
    float floor, ceiling; /* that no value of this feature passes, or infinite */
} ew_usual_values;

/* From the scale alone, which is all that a model of version 1 has. */
ew_usual_values ew_usual_values_of(ew_scale scale);

/* Both return false without memory. */
bool ew_find_usual_values(const ew_problem *problem, size_t feature, ew_row_list rows,
                          ew_usual_values *usual);

typedef struct ew_cohort_values {
    size_t known;
    float median, mean, deviation;
    bool other_units;
} ew_cohort_values;

bool ew_compare_values(const ew_usual_values *usual, const float *column, size_t rows,
                       ew_cohort_values *cohort);

/* Fewer values say too little of a cohort's spread. */
enum { EW_LEAST_COHORT = 10 };

#endif
