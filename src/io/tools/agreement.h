/* Whether two programs gave the same output. */
#ifndef EW_IO_TOOLS_AGREEMENT_H
#define EW_IO_TOOLS_AGREEMENT_H

#include <regex.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct ew_output_rules {
    const regex_t *only, *ignored; /* choose the lines; either may be NULL */
    double tolerance, absolute_tolerance;
} ew_output_rules;

typedef struct ew_agreement {
    size_t lines;         /* that agreed */
    double deviation;     /* the largest relative difference of two numbers that agreed */
    char difference[512]; /* the first, as a phrase; empty if there is none */
} ew_agreement;

/* Spacing and blank lines do not matter. Two whole numbers must be equal; others may differ by
 * either tolerance. A line with a NUL is compared byte for byte. The caller checks ferror. */
ew_agreement ew_outputs_compare(FILE *reference, FILE *output, const ew_output_rules *rules);

#endif
