/* The pair scan: for each query, the greatest size of its product with any partner. That follows
 * from the fewest and the most rows in which they differ. */
#include "kernels/signs.h"

EW_INLINE void lay_out(ew_sign_plan plan, const EW_GLOBAL unsigned char *signs,
                       EW_GLOBAL ew_u32 *columns, EW_GLOBAL ew_u32 *greatest) {
    bool is_query = EW_GROUP >= plan.partner_strips;
    ew_u32 strip = EW_GROUP - (is_query && plan.is_diagonal ? plan.partner_strips : 0);
    signs += (size_t)strip * ((plan.depth + 1) / 2) * EW_SIGN_STRIP + EW_LANE;
    columns += ((size_t)EW_GROUP * EW_SIGN_STRIP + EW_LANE / 8 * 8) * plan.words + EW_LANE % 8 * 8;
    for (ew_u32 word = 0; word < plan.words; word++) {
        ew_u32 bits = 0;
        for (ew_u32 d = 8 * word; d < 8 * word + 8 && d < plan.depth; d += 2) {
            ew_u32 two = signs[d / 2 * EW_SIGN_STRIP] ^ (is_query ? 0x11 * EW_LOW_ROWS : 0);
            bits |= (d + 1 < plan.depth ? two : two % 16) << d % 8 * 4;
        }
        columns[word / 8 * 64 + word % 8] = bits;
    }
    if (is_query)
        greatest[(EW_GROUP - plan.partner_strips) * EW_SIGN_STRIP + EW_LANE] = 0;
}

typedef struct extremes {
    int fewest, most;
} extremes;

EW_INLINE void include(extremes *own, int differing) {
    own->fewest = differing < own->fewest ? differing : own->fewest;
    own->most = differing > own->most ? differing : own->most;
}

EW_INLINE void report(extremes own, int rows, EW_GLOBAL ew_u32 *greatest) {
    int above = 2 * own.most - rows, below = rows - 2 * own.fewest;
    EW_ATOMIC_MAX(greatest, (ew_u32)(above > below ? above : below));
}

/* Later architectures only emulate the tensor cores' product of bits. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ <= 900

/* A warp adds the common bits of 16 queries and 8 partners, over 256 rows. */
EW_INLINE void add_common(int *sums, uint2 upper, uint2 lower, uint2 partner) {
    asm("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(partner.x), "r"(partner.y));
}

EW_INLINE uint2 invert(uint2 bits) {
    return make_uint2(~bits.x, ~bits.y);
}

/* A warp has 32 queries, and takes 32 partners at a time. Four neighbouring threads share the words
 * of every eighth column, and the products of every eighth query. */
EW_INLINE void multiply(ew_sign_plan plan, const ew_u32 *queries, const ew_u32 *partners,
                        ew_u32 count, ew_u32 *greatest) {
    ew_u32 first = EW_LANE / 32 * 32, column = EW_LANE % 32 / 4, step = 4 * plan.words;
    const uint2 *own = (const uint2 *)(queries + first * plan.words) + EW_LANE % 32;
    const uint2 *other = (const uint2 *)partners + EW_LANE % 32;
    int rows = 4 * (int)plan.depth;
    extremes found[4] = {{rows, 0}, {rows, 0}, {rows, 0}, {rows, 0}};
    for (ew_u32 done = 0; done < count; done += 32, other += 4 * step) {
        int sums[2][4][4] = {};
#pragma unroll 1
        for (ew_u32 at = 0; at < step; at += 32) {
            EW_UNROLL
            for (int q = 0; q < 2; q++) {
                uint2 upper = own[2 * q * step + at], lower = own[(2 * q + 1) * step + at];
                EW_UNROLL
                for (int p = 0; p < 4; p++) {
                    add_common(sums[q][p], upper, lower, invert(other[p * step + at]));
                    add_common(sums[q][p], invert(upper), invert(lower), other[p * step + at]);
                }
            }
        }
        EW_UNROLL
        for (int i = 0; i < 32; i++)
            include(&found[i / 16 * 2 + i % 4 / 2], sums[i / 16][i / 4 % 4][i % 4]);
    }
    EW_UNROLL
    for (int q = 0; q < 4; q++)
        report(found[q], rows, greatest + first + 8 * q + column);
}

#else

typedef struct EW_ALIGNED quad {
    ew_u32 words[4];
} quad;

/* A thread has one query, and takes eight partners at a time. */
EW_INLINE void multiply(ew_sign_plan plan, const EW_GLOBAL ew_u32 *queries,
                        const EW_GLOBAL ew_u32 *partners, ew_u32 count,
                        EW_GLOBAL ew_u32 *greatest) {
    ew_u32 step = plan.words / 4;
    const EW_GLOBAL quad *own =
        (const EW_GLOBAL quad *)queries + EW_LANE / 8 * 8 * step + EW_LANE % 8 * 2;
    const EW_GLOBAL quad *other = (const EW_GLOBAL quad *)partners;
    int rows = 4 * (int)plan.depth;
    extremes found = {rows, 0};
    for (ew_u32 done = 0; done < count; done += 8, other += 8 * step) {
        int sums[8] = {0};
        for (ew_u32 part = 0; 32 * part < plan.depth; part++) {
            ew_u32 at = part / 2 * 16 + part % 2;
            quad query = own[at];
            EW_UNROLL
            for (int p = 0; p < 8; p++) {
                quad partner = other[2 * p + at];
                EW_UNROLL
                for (int word = 0; word < 4; word++)
                    sums[p] += (int)EW_POPCOUNT(query.words[word] ^ partner.words[word]);
            }
        }
        EW_UNROLL
        for (int p = 0; p < 8; p++)
            include(&found, sums[p]);
    }
    report(found, rows, greatest + EW_LANE);
}

#endif

EW_KERNEL void ew_kernel(const EW_GLOBAL float *resident, const EW_GLOBAL unsigned char *signs,
                         EW_GLOBAL ew_u32 *greatest, EW_GLOBAL ew_u32 *columns,
                         ew_sign_plan plan EW_SHARED_ARGUMENT) {
    if (!plan.multiplies) {
        lay_out(plan, signs, columns, greatest);
        return;
    }
    ew_u32 strip = EW_GROUP % plan.query_strips;
    ew_u32 first = EW_GROUP / plan.query_strips * EW_STRIPS_A_GROUP;
    ew_u32 end = plan.is_diagonal ? strip + 1 : plan.partner_strips;
    size_t strip_words = (size_t)EW_SIGN_STRIP * plan.words;
    if (first < end)
        multiply(plan, columns + (plan.partner_strips + strip) * strip_words,
                 columns + first * strip_words,
                 (end - first < EW_STRIPS_A_GROUP ? end - first : EW_STRIPS_A_GROUP) *
                     EW_SIGN_STRIP,
                 greatest + strip * EW_SIGN_STRIP);
}
