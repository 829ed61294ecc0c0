/* The products of rows with each other, over the listed columns. Passes take turns: one rounds a
 * stretch of columns to terms, and the next adds their products to the output.
 *
 * own[0] tells which. own[1] is the stretch's length, from plan.first on. The output has
 * columns of plan.rows floats, of which only the tiles from the diagonal down are written. */
#include "kernels/columns.h"

typedef struct EW_ALIGNED quad {
    int terms[4];
} quad;

EW_INLINE void round_to_terms(const EW_GLOBAL float *table, const EW_GLOBAL ew_u32 *input,
                              ew_column_plan plan, EW_GLOBAL int *terms) {
    ew_u32 item = EW_GROUP * EW_LANES + EW_LANE, column = plan.first + item / plan.rows;
    if (item < plan.own[1] * plan.rows)
        terms[item] =
            ew_term_of(ew_score_of(ew_table_value(table, input, plan, column, item % plan.rows),
                                   ew_scale_at(input, plan, column)) *
                           EW_TERM_STEPS,
                       EW_TERM_LIMIT);
}

/* A thread has four rows of eight columns of the output. */
EW_INLINE void add_products(ew_column_plan plan, const EW_GLOBAL quad *terms,
                            EW_GLOBAL float *products) {
    ew_u32 tiles = plan.rows / EW_PRODUCT_TILE, step = plan.rows / 4;
    ew_u32 down = EW_GROUP % tiles * EW_PRODUCT_TILE + EW_LANE % 16 * 4;
    ew_u32 across = EW_GROUP / tiles * EW_PRODUCT_TILE + EW_LANE / 16 * 8;
    if (EW_GROUP % tiles < EW_GROUP / tiles)
        return;
    products += (size_t)across * plan.rows + down;
    float totals[32];
    EW_UNROLL
    for (int i = 0; i < 32; i++)
        totals[i] = plan.first ? products[i / 4 * plan.rows + i % 4] : 0;
    for (ew_u32 column = 0; column < plan.own[1];) {
        int sums[32] = {0};
        ew_u32 end = column + EW_TERMS_A_SUM < plan.own[1] ? column + EW_TERMS_A_SUM : plan.own[1];
        for (; column < end; column++, terms += step) {
            quad own = terms[down / 4], others[2] = {terms[across / 4], terms[across / 4 + 1]};
            EW_UNROLL
            for (int i = 0; i < 32; i++)
                sums[i] += own.terms[i % 4] * others[i / 16].terms[i / 4 % 4];
        }
        EW_UNROLL
        for (int i = 0; i < 32; i++)
            totals[i] += (float)sums[i];
    }
    EW_UNROLL
    for (int i = 0; i < 32; i++)
        products[i / 4 * plan.rows + i % 4] = totals[i];
}

EW_KERNEL void ew_kernel(const EW_GLOBAL float *table, const EW_GLOBAL ew_u32 *input,
                         EW_GLOBAL float *products, EW_GLOBAL int *terms,
                         ew_column_plan plan EW_SHARED_ARGUMENT) {
    if (plan.own[0])
        add_products(plan, (const EW_GLOBAL quad *)terms, products);
    else
        round_to_terms(table, input, plan, terms);
}
