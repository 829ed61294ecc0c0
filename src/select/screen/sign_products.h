/* Multiplies all columns of signs with each other, on the CPU's threads or on devices. */
#ifndef EW_SELECT_SCREEN_SIGN_PRODUCTS_H
#define EW_SELECT_SCREEN_SIGN_PRODUCTS_H

#include "runtime/offload/offload.h"
#include "select/fitness/cpu/kernels.h"

/* Roughly, on one thread, for one row of one pair. */
#define EW_SECONDS_A_SIGN 1.2e-12

/* A column's partners are the columns of its own strip and of those before it. */
typedef struct ew_sign_products {
    const ew_kernels *kernels;
    const uint8_t *signs; /* as kernels/signs.h lays them out */
    size_t depth, strips;
    /* These start as 0, and have a place for each column of every strip. */
    float *strengths;       /* the greatest size of its product with a partner and the target */
    uint32_t *first_strips; /* no earlier strip holds such a partner */
    size_t strips_a_block;  /* along each side; 0 for as many as suit one launch */
} ew_sign_products;

/* Returns false without memory. */
bool ew_multiply_signs(const ew_sign_products *products);

/* The first partner that gives the column its strength. `queries` has room for EW_SIGN_QUERIES
 * columns. */
size_t ew_find_partner(const ew_sign_products *products, size_t column, uint8_t *queries);

extern const ew_offload_kind ew_sign_offload;

#endif
