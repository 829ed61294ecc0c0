/* The probe's kernel. It follows loads.h, or a test's stand-in for that. */
#include "kernels/probe/order.h"

enum { EW_CHAINS = 8, EW_WORD = 4 };

EW_INLINE ew_u32 ew_chase(const EW_GLOBAL ew_u32 *array, ew_u32 place, ew_u32 loads) {
    for (ew_u32 done = 0; done < loads; done += EW_UNROLLED) {
        EW_UNROLL
        for (int i = 0; i < EW_UNROLLED; i++)
            place = ew_load(array + place);
    }
    return place;
}

/* Instructions start in order, and the store needs the load's answer, so the second reading of the
 * counter comes after it. */
EW_INLINE void ew_trace(const EW_GLOBAL ew_u32 *array, ew_u32 place, ew_u32 loads,
                        EW_GLOBAL ew_u32 *output) {
    for (ew_u32 i = 0; i < loads; i++) {
        ew_u32 started = ew_cycles();
        place = ew_load(array + place);
        ew_store(output, place);
        ew_store(output + 1 + i, ew_cycles() - started);
    }
}

/* All of a round's loads start before any is used. */
#define EW_DEFINE_READ(name, skips_first_cache)                                                    \
    EW_INLINE ew_u32 name(const EW_GLOBAL ew_u32 *array, ew_probe_order order) {                   \
        ew_u32 quad = EW_GROUP * EW_LANES * order.loads + EW_LANE * order.lane_step;               \
        ew_quad sum = 0;                                                                           \
        for (ew_u32 done = 0; done < order.loads; done += EW_UNROLLED) {                           \
            EW_UNROLL                                                                              \
            for (int i = 0; i < EW_UNROLLED; i++, quad += order.load_step)                         \
                sum +=                                                                             \
                    ew_load_quad(array + (size_t)(quad & order.mask) * (EW_QUAD_BYTES / EW_WORD),  \
                                 skips_first_cache);                                               \
        }                                                                                          \
        return ew_fold_quad(sum);                                                                  \
    }

EW_DEFINE_READ(ew_read_near, false)
EW_DEFINE_READ(ew_read_far, true)

/* With `lanes` at 1, each chain tends to 2, so none overflows or turns denormal. */
#define EW_DEFINE_FMA(name, type, fused)                                                           \
    EW_INLINE bool name(ew_probe_order order) {                                                    \
        type chains[EW_CHAINS], one = (type)(order.lanes), ratio = one / 2, sum = 0;               \
        EW_UNROLL                                                                                  \
        for (int chain = 0; chain < EW_CHAINS; chain++)                                            \
            chains[chain] = (type)(EW_LANE + chain);                                               \
        for (ew_u32 round = 0; round < order.loads; round += EW_UNROLLED) {                        \
            EW_UNROLL                                                                              \
            for (int i = 0; i < EW_UNROLLED * EW_CHAINS; i++)                                      \
                chains[i % EW_CHAINS] = fused(chains[i % EW_CHAINS], ratio, one);                  \
        }                                                                                          \
        EW_UNROLL                                                                                  \
        for (int chain = 0; chain < EW_CHAINS; chain++)                                            \
            sum += chains[chain];                                                                  \
        return ew_is_zero(sum);                                                                    \
    }

EW_DEFINE_FMA(ew_single_fma, ew_singles, EW_FMA)
#if defined(EW_DOUBLES)
EW_DEFINE_FMA(ew_double_fma, EW_DOUBLES, fma)
#define EW_DOUBLE_BYTES sizeof(EW_DOUBLES)
#else
#define ew_double_fma(order) false
#define EW_DOUBLE_BYTES 0
#endif

/* Each thread's word points to itself. */
EW_INLINE ew_u32 ew_queue_at_banks(volatile EW_IN_SHARED ew_u32 *words, ew_probe_order order) {
    ew_u32 place = EW_LANE * order.lane_step;
    words[place] = place;
    for (ew_u32 done = 0; done < order.loads; done += EW_UNROLLED) {
        EW_UNROLL
        for (int i = 0; i < EW_UNROLLED; i++)
            place = words[place];
    }
    return place;
}

EW_INLINE void ew_work_alone(const EW_GLOBAL ew_u32 *array, EW_GLOBAL ew_u32 *output,
                             ew_probe_order order) {
    if (order.task == EW_DESCRIBE) {
        output[EW_HAS_COUNTER] = EW_COUNTER;
        output[EW_SINGLE_WIDTH] = EW_CHAINS * sizeof(ew_singles) / sizeof(float);
        output[EW_DOUBLE_WIDTH] = EW_CHAINS * EW_DOUBLE_BYTES / sizeof(double);
    } else if (order.task == EW_CHASE) {
        output[0] = ew_chase(array, order.start / EW_WORD, order.loads);
    } else if (order.task == EW_TRACE && EW_COUNTER) {
        ew_trace(array, order.start / EW_WORD, order.loads, output);
    } else if (order.task == EW_SPIN && EW_COUNTER) {
        for (ew_u32 started = ew_cycles(); ew_cycles() - started < order.loads;)
            continue;
    }
}

EW_KERNEL void ew_kernel(const EW_GLOBAL float *resident, const EW_GLOBAL ew_u32 *offsets,
                         EW_GLOBAL ew_u32 *output, EW_GLOBAL ew_u32 *array,
                         ew_probe_order order EW_SHARED_ARGUMENT) {
    (void)resident;
    ew_u32 item = EW_GROUP * EW_LANES + EW_LANE, sum = 0;
    if (order.task == EW_LINK_UP) {
        if (item < order.count)
            array[offsets[item] / EW_WORD] =
                offsets[item + 1 < order.count ? item + 1 : 0] / EW_WORD;
    } else if (order.task == EW_HURRY) {
        for (ew_u32 i = item; i < order.count && item < order.lanes; i += order.lanes)
            sum += ew_load(array + offsets[i] / EW_WORD);
    } else if (order.task == EW_READ) {
        sum = order.skips_first_cache ? ew_read_far(array, order) : ew_read_near(array, order);
    } else if (order.task == EW_SINGLE_FMA) {
        sum = ew_single_fma(order) ? ~0U : 0;
    } else if (order.task == EW_DOUBLE_FMA) {
        sum = ew_double_fma(order) ? ~0U : 0;
    } else if (order.task == EW_BANKS) {
        if (item < EW_BANK_LANES)
            sum = ew_queue_at_banks((EW_IN_SHARED ew_u32 *)ew_shared, order);
    } else if (item == 0) {
        ew_work_alone(array, output, order);
    }
    /* Nobody reads this, but the work would be dropped without it. */
    if (sum == ~0U)
        output[0] = sum;
}
