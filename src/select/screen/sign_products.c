#include "select/screen/sign_products.h"

#include <stdlib.h>

#include "base/memory.h"
#include "kernels/random.h"

extern const char ew_multiply_signs_text[];

_Static_assert(sizeof(ew_sign_plan) == sizeof((ew_pass){0}.words), "a plan is a pass's words");
_Static_assert((int)EW_SIGN_STRIP == (int)EW_MOST_GROUP_SIZE, "a group is a strip");

/* A strip goes through its partners a cache's worth at a time. */
enum { BYTES_A_STRETCH = 1 << 16 };
/* Of one launch: half a millisecond on a large GPU, and within a display's patience on a small one.
 */
static const double SIGNS_A_BLOCK = 0x1p40;

/* Some strips of queries against some of partners, which are the same ones or all earlier. */
typedef struct block {
    const ew_sign_products *all;
    size_t first_query, queries, first_partner, partners;
    uint8_t *sample; /* room for the queries with which a device is checked */
} block;

static const uint8_t *signs_of(const ew_sign_products *all, size_t column) {
    return all->signs + (column - column % EW_SIGN_STRIP) * all->depth + column % EW_SIGN_STRIP;
}

/* Multiplies some columns by the target's signs, and lays them out for the kernel. */
static void make_queries(const ew_sign_products *all, size_t first, size_t step, uint8_t *queries) {
    for (size_t at = 0; at < all->depth * EW_SIGN_STRIP; at += EW_SIGN_STRIP)
        for (size_t j = 0; j < EW_SIGN_QUERIES; j += 2)
            *queries++ = (uint8_t)((signs_of(all, first + j * step)[at] ^ EW_LOW_ROWS) |
                                   (signs_of(all, first + (j + 1) * step)[at] ^ EW_LOW_ROWS) << 4);
}

static size_t end_of_partners(const block *own, size_t strip) {
    return ew_min(own->first_partner + own->partners, strip + 1);
}

static void offer(const ew_sign_products *all, size_t column, uint32_t strength, size_t strip) {
    if ((float)strength > all->strengths[column]) {
        all->strengths[column] = (float)strength;
        all->first_strips[column] = (uint32_t)strip;
    }
}

static bool scan_strip(void *context, size_t job, ew_workspace *workspace) {
    const block *own = context;
    const ew_sign_products *all = own->all;
    size_t strip = own->first_query + own->queries - 1 - job; /* the longest first */
    size_t first = strip * EW_SIGN_STRIP, end = end_of_partners(own, strip);
    size_t stretch = ew_divide_up(BYTES_A_STRETCH, all->depth * EW_SIGN_STRIP);
    uint8_t *queries = ew_workspace_scratch(workspace, EW_SIGN_STRIP * all->depth);
    for (size_t i = 0; queries && i < EW_SIGN_STRIP; i += EW_SIGN_QUERIES)
        make_queries(all, first + i, 1, queries + i * all->depth);
    for (size_t start = own->first_partner; queries && start < end; start += stretch) {
        for (size_t i = 0; i < EW_SIGN_STRIP; i += EW_SIGN_QUERIES) {
            uint16_t greatest[EW_SIGN_QUERIES];
            all->kernels->multiply_signs(queries + i * all->depth,
                                         signs_of(all, start * EW_SIGN_STRIP),
                                         ew_min(stretch, end - start), all->depth, greatest);
            for (size_t j = 0; j < EW_SIGN_QUERIES; j++)
                offer(all, first + i + j, greatest[j], start);
        }
    }
    return queries != NULL;
}

typedef struct strip_copy {
    const uint8_t *signs;
    size_t depth;
    uint8_t *bytes;
} strip_copy;

static bool copy_strips(const void *context, size_t begin, size_t end) {
    const strip_copy *own = context;
    size_t depth = own->depth;
    uint8_t *restrict bytes = own->bytes + begin * ew_divide_up(depth, 2) * EW_SIGN_STRIP;
    for (size_t strip = begin; strip < end; strip++) {
        for (size_t d = 0; d < depth; d += 2, bytes += EW_SIGN_STRIP) {
            const uint8_t *low = own->signs + (strip * depth + d) * EW_SIGN_STRIP;
            const uint8_t *high = d + 1 < depth ? low + EW_SIGN_STRIP : low;
            for (size_t i = 0; i < EW_SIGN_STRIP; i++)
                bytes[i] = (uint8_t)(low[i] | high[i] << 4);
        }
    }
    return true;
}

/* Copying takes longer than multiplying, so a device gets full bytes. */
static void append_strips(const ew_sign_products *all, size_t first, size_t count,
                          ew_record *input) {
    size_t strip_bytes = ew_divide_up(all->depth, 2) * EW_SIGN_STRIP;
    strip_copy copy = {signs_of(all, first * EW_SIGN_STRIP), all->depth,
                       ew_record_extend(input, count * strip_bytes)};
    if (copy.bytes)
        ew_run_ranges(all->kernels->runtime, copy_strips, &copy, count, 2 * (double)strip_bytes);
}

static void encode(const void *context, ew_record *input, ew_launch *launch) {
    const block *own = context;
    size_t depth = own->all->depth;
    ew_sign_plan plan = {.depth = (uint32_t)depth,
                         .words = (uint32_t)ew_round_up(ew_divide_up(depth, 8), EW_SIGN_WORDS),
                         .partner_strips = (uint32_t)own->partners,
                         .query_strips = (uint32_t)own->queries,
                         .is_diagonal = own->first_query == own->first_partner};
    append_strips(own->all, own->first_partner, own->partners, input);
    if (!plan.is_diagonal)
        append_strips(own->all, own->first_query, own->queries, input);
    size_t queries = own->queries * EW_SIGN_STRIP, all = queries + own->partners * EW_SIGN_STRIP;
    launch->output_size = queries * sizeof(uint32_t);
    launch->scratch_size = all * plan.words * sizeof(uint32_t);
    ew_launch_add_pass(launch, all, &plan, sizeof plan);
    plan.multiplies = true;
    ew_launch_add_pass(launch, queries * ew_divide_up(own->partners, EW_STRIPS_A_GROUP), &plan,
                       sizeof plan);
}

/* The CPU repeats a few queries, which differ from block to block. */
static bool decode(const void *context, const void *output) {
    const block *own = context;
    const ew_sign_products *all = own->all;
    const uint32_t *found = output;
    size_t count = own->queries * EW_SIGN_STRIP, first = own->first_query * EW_SIGN_STRIP;
    size_t checked = ew_mix(first + own->first_partner + count) % count & -(size_t)EW_SIGN_QUERIES;
    uint16_t known[EW_SIGN_QUERIES];
    make_queries(all, first + checked, 1, own->sample);
    all->kernels->multiply_signs(own->sample, signs_of(all, own->first_partner * EW_SIGN_STRIP),
                                 end_of_partners(own, (first + checked) / EW_SIGN_STRIP) -
                                     own->first_partner,
                                 all->depth, known);
    for (size_t j = 0; j < EW_SIGN_QUERIES; j++)
        if (found[checked + j] != known[j])
            return false;
    for (size_t i = 0; i < count; i++)
        offer(all, first + i, found[i], own->first_partner);
    return true;
}

const ew_offload_kind ew_sign_offload = {ew_multiply_signs_text, false, encode, decode};

static size_t strips_a_block(const ew_sign_products *all) {
    if (all->strips_a_block)
        return all->strips_a_block;
    return (size_t)sqrt(SIGNS_A_BLOCK / (double)ew_max(256, 4 * all->depth)) / EW_SIGN_STRIP;
}

/* Partners come in rising order, so that the first of equals wins. */
static bool scan_queries(void *context, size_t job, ew_workspace *workspace) {
    (void)workspace;
    const ew_sign_products *all = context;
    ew_runtime *runtime = all->kernels->runtime;
    size_t side = strips_a_block(all), first = (ew_divide_up(all->strips, side) - 1 - job) * side;
    block own = {all, first, ew_min(side, all->strips - first),
                 .sample = ew_allocate(EW_SIGN_QUERIES, all->depth)};
    bool done = own.sample != NULL;
    for (; done && own.first_partner <= first; own.first_partner += side) {
        own.partners = ew_min(side, all->strips - own.first_partner);
        double pairs = (double)(own.queries * own.partners) * EW_SIGN_STRIP * EW_SIGN_STRIP /
                       (own.first_partner == first ? 2 : 1);
        ew_offload offload = {&ew_sign_offload, &own,
                              .seconds = pairs * (double)(4 * all->depth) * EW_SECONDS_A_SIGN};
        done = !ew_runtime_is_cancelled(runtime) &&
               (ew_runtime_offload(runtime, &offload) ||
                ew_run_each(runtime, scan_strip, &own, own.queries));
    }
    free(own.sample);
    return done;
}

/* Few blocks run at once, so that each soon ends and the next can go to a device that has become
 * ready. The idle threads share them. */
bool ew_multiply_signs(const ew_sign_products *products) {
    ew_runtime *runtime = products->kernels->runtime;
    ew_job_batch batch = {&(ew_job_kind){.run = scan_queries}, (void *)products,
                          ew_divide_up(products->strips, strips_a_block(products)),
                          EW_DEVICE_SLOTS * ew_runtime_worker_count(runtime)};
    return ew_runtime_run_batch(runtime, batch, NULL) == EW_OK;
}

size_t ew_find_partner(const ew_sign_products *products, size_t column, uint8_t *queries) {
    uint16_t greatest[EW_SIGN_QUERIES], counts[EW_SIGN_STRIP] = {0};
    size_t first = (size_t)products->first_strips[column] * EW_SIGN_STRIP, other = 0;
    size_t depth = products->depth, end = products->strips * EW_SIGN_STRIP;
    make_queries(products, column, 0, queries);
    for (; first < end; first += EW_SIGN_STRIP) {
        products->kernels->multiply_signs(queries, signs_of(products, first), 1, depth, greatest);
        if ((float)greatest[0] == products->strengths[column])
            break;
    }
    if (first >= end) /* a device that is going wrong gave that strength */
        return end;
    for (size_t d = 0; d < depth; d++) {
        const uint8_t *signs = signs_of(products, first) + d * EW_SIGN_STRIP;
        for (size_t i = 0; i < EW_SIGN_STRIP; i++)
            counts[i] += ew_count_nibble(signs[i] ^ ew_query_nibble(queries, d, 0));
    }
    while (abs(2 * counts[other] - 4 * (int)depth) != greatest[0])
        other++;
    return first + other;
}
