/* The inference against caches whose make is known. */
#include <math.h>
#include <string.h>

#include "tests/core/testing.h"
#include "tests/probe/simulator.h"
#include "tools/probe/infer/infer.h"

enum { KIB = 1024, MIB = 1 << 20 };
enum { BY_MEANS = false, BY_LOADS = true };

static const cache_model SECOND = {64, 64, {{256, 8}}, LRU, .ns = 5};

static ew_probe infer(machine made, bool fine_grained) {
    ew_probe probe = {0};
    start_machine(&made);
    ew_chaser chaser = machine_chaser(&made, MIB, fine_grained);
    assert_int_equal(ew_infer_caches(&chaser, &probe, &probe.memory_latency_ns, NULL), EW_OK);
    if (made.tlb.line)
        assert_int_equal(ew_infer_tlbs(&chaser, made.tlb.line, &probe, NULL), EW_OK);
    stop_machine(&made);
    return probe;
}

static void assert_within(double found, double truth, double factor) {
    if (!(found <= truth * factor && found >= truth / factor))
        fail_msg("%g is not within %g times of %g", found, factor, truth);
}

static ew_replacement replacement_of(const cache_model *truth) {
    return truth->policy == LRU ? EW_REPLACEMENT_LRU : EW_REPLACEMENT_OTHER;
}

static void assert_exact(const ew_probe_cache *found, const cache_model *truth) {
    assert_int_equal(found->line_bytes, truth->line);
    assert_int_equal(found->bytes, model_bytes(truth));
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(found->sets[i].count, truth->sets[i].count);
        assert_int_equal(found->sets[i].ways, truth->sets[i].ways);
    }
    assert_int_equal(found->replacement, replacement_of(truth));
    assert_within(found->latency_ns, truth->ns, 1.25); /* a stubborn first cache serves a few */
}

static void assert_true_or_unknown(const ew_probe_cache *found, const cache_model *truth) {
    assert_within((double)found->bytes, (double)model_bytes(truth), 1.5);
    assert_true(!found->line_bytes || found->line_bytes == truth->line);
    assert_true(!found->sector_bytes || found->sector_bytes == truth->sector);
    assert_true(!found->sets[0].count || !memcmp(found->sets, truth->sets, sizeof truth->sets));
    assert_true(!found->replacement || found->replacement == replacement_of(truth));
}

TEST(means_give_all_of_a_cpu_under_each_policy) {
    for (policy rule = 0; rule < POLICIES; rule++) {
        print_message("policy %d\n", rule);
        machine made = {{{64, 64, {{16, 12}}, rule, .ns = 1}, SECOND}, .memory_ns = 80};
        made.caches[1].policy = rule;
        ew_probe probe = infer(made, BY_MEANS);
        assert_int_equal(probe.cache_count, 2);
        assert_exact(&probe.caches[0], &made.caches[0]);
        assert_int_equal(probe.caches[0].sector_bytes, 64);
        assert_exact(&probe.caches[1], &made.caches[1]);
        assert_within(probe.memory_latency_ns, 80, 1.2);
    }
}

TEST(interrupts_and_a_tlb_change_nothing) {
    machine made = {{{64, 64, {{16, 8}}, LRU, .ns = 1}, SECOND},
                    {4 * KIB, 4 * KIB, {{1, 32}}, LRU, .ns = 2},
                    .memory_ns = 80,
                    .spoiled_means = 0.3};
    ew_probe probe = infer(made, BY_MEANS);
    assert_int_equal(probe.cache_count, 2);
    assert_exact(&probe.caches[0], &made.caches[0]);
    assert_exact(&probe.caches[1], &made.caches[1]);
    assert_int_equal(probe.tlb_count, 1);
    assert_int_equal(probe.tlbs[0].reach_bytes, 128 * KIB);
    assert_within(probe.tlbs[0].miss_ns, 2, 1.1);
}

TEST(fetching_the_adjacent_line_does_not_double_the_line) {
    machine made = {{{64, 64, {{16, 8}}, LRU, .ns = 1}, SECOND}, .memory_ns = 80};
    made.caches[1].fetches_pairs = true;
    ew_probe probe = infer(made, BY_MEANS);
    assert_int_equal(probe.cache_count, 2);
    assert_exact(&probe.caches[0], &made.caches[0]);
    assert_true_or_unknown(&probe.caches[1], &made.caches[1]);
}

TEST(single_loads_give_unequal_and_hashed_sets_under_each_policy) {
    for (policy rule = 0; rule < POLICIES; rule++) {
        print_message("policy %d\n", rule);
        machine made = {{{128, 32, {{6, 8}, {1, 17}}, rule, .ns = 20, .hashed = rule % 2},
                         {128, 64, {{128, 8}}, LRU, .ns = 130}},
                        .memory_ns = 400,
                        .spoiled_loads = 2e-4,
                        .jitter_ns = 10};
        ew_probe probe = infer(made, BY_LOADS);
        assert_int_equal(probe.cache_count, 2);
        assert_exact(&probe.caches[0], &made.caches[0]);
        assert_int_equal(probe.caches[0].sector_bytes, 32);
        assert_int_equal(probe.caches[1].sector_bytes, 64);
        assert_int_equal(probe.caches[1].line_bytes, 128);
    }
}

/* NVIDIA's first caches are like this. A way is then shorter than a page. */
TEST(a_first_cache_of_few_sets_gets_sound_walks) {
    machine made = {{{128, 32, {{4, 24}}, LRU, .ns = 20}, {128, 64, {{64, 16}}, LRU, .ns = 130}},
                    .memory_ns = 400};
    ew_probe probe = infer(made, BY_LOADS);
    assert_int_equal(probe.cache_count, 2);
    assert_exact(&probe.caches[0], &made.caches[0]);
    assert_true_or_unknown(&probe.caches[1], &made.caches[1]);
}

TEST(means_leave_unequal_sets_unknown) {
    machine made = {{{64, 64, {{8, 7}, {8, 8}}, LRU, .ns = 1}, SECOND}, .memory_ns = 80};
    ew_probe probe = infer(made, BY_MEANS);
    assert_int_equal(probe.caches[0].line_bytes, 64);
    assert_int_equal(probe.caches[0].sets[0].count, 0);
    assert_int_equal(probe.caches[0].replacement, EW_REPLACEMENT_UNKNOWN);
}

TEST(short_hashed_lines_do_not_double_the_cache) {
    machine made = {{{32, 32, {{32, 11}}, STUBBORN, .ns = 1, .hashed = true}}, .memory_ns = 4};
    ew_probe probe = infer(made, BY_MEANS);
    assert_int_equal(probe.caches[0].line_bytes, 32);
    assert_true_or_unknown(&probe.caches[0], &made.caches[0]);
}

TEST(a_machine_without_a_cache_shows_none) {
    ew_probe probe = infer((machine){.memory_ns = 80, .spoiled_means = 0.3}, BY_LOADS);
    assert_int_equal(probe.cache_count, 0);
    assert_within(probe.memory_latency_ns, 80, 1.01);
}

static cache_model draw_cache(uint64_t *draws) {
    cache_model cache = {.line = 32U << draw_below(draws, 3), .ns = 1};
    cache.sector = draw_below(draws, 2) ? cache.line : 32;
    cache.policy = draw_below(draws, POLICIES);
    cache.hashed = draw_below(draws, 3) == 0;
    uint32_t ways = 4 + draw_below(draws, 13), sets = 2;
    while (sets * ways * cache.line < 6 * KIB)
        sets *= 2;
    uint32_t wider = draw_below(draws, 2) ? 0 : 1 + draw_below(draws, sets / 2);
    cache.sets[0] = (ew_probe_sets){sets - wider, ways};
    cache.sets[1] = (ew_probe_sets){wider, wider ? ways + 1 + draw_below(draws, ways / 2) : 0};
    return cache;
}

TEST(any_first_cache_is_exact_by_loads_and_never_wrong_by_means) {
    for (uint64_t seed = 0; seed < 16; seed++) {
        uint64_t draws = seed << 32;
        machine made = {{draw_cache(&draws)}, .memory_ns = 4};
        const cache_model *truth = &made.caches[0];
        print_message("seed %d: line %u, sector %u, policy %d, hashed %d, %u of %u and %u of %u\n",
                      (int)seed, truth->line, truth->sector, truth->policy, truth->hashed,
                      truth->sets[0].count, truth->sets[0].ways, truth->sets[1].count,
                      truth->sets[1].ways);
        ew_probe probe = infer(made, BY_LOADS);
        assert_int_equal(probe.cache_count, 1);
        assert_exact(&probe.caches[0], truth);
        assert_int_equal(probe.caches[0].sector_bytes, truth->sector);
        probe = infer(made, BY_MEANS);
        assert_true_or_unknown(&probe.caches[0], truth);
    }
}

/* Counts the threads at the fullest bank. */
static ew_probe_shared shared_memory(uint32_t banks, double conflict_ns) {
    ew_probe_shared shared = {0};
    for (uint32_t stride = 1; stride <= 128; stride *= 2) {
        int queues[64] = {0};
        for (uint32_t lane = 0; lane < 32; lane++)
            queues[lane * stride % banks]++;
        shared.strides.bytes[shared.strides.count] = 4 * stride;
        shared.strides.ns[shared.strides.count++] = 15 + conflict_ns * (queues[0] - 1);
    }
    ew_infer_banks(&shared);
    return shared;
}

TEST(banks_show_where_conflicts_stop_growing) {
    for (uint32_t banks = 16; banks <= 64; banks *= 2)
        assert_int_equal(shared_memory(banks, 1).banks, banks);
    assert_int_equal(shared_memory(32, 0).banks, 0);
    assert_within(shared_memory(32, 1).latency_ns, 15, 1.001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(means_give_all_of_a_cpu_under_each_policy),
        cmocka_unit_test(interrupts_and_a_tlb_change_nothing),
        cmocka_unit_test(fetching_the_adjacent_line_does_not_double_the_line),
        cmocka_unit_test(single_loads_give_unequal_and_hashed_sets_under_each_policy),
        cmocka_unit_test(a_first_cache_of_few_sets_gets_sound_walks),
        cmocka_unit_test(means_leave_unequal_sets_unknown),
        cmocka_unit_test(short_hashed_lines_do_not_double_the_cache),
        cmocka_unit_test(a_machine_without_a_cache_shows_none),
        cmocka_unit_test(any_first_cache_is_exact_by_loads_and_never_wrong_by_means),
        cmocka_unit_test(banks_show_where_conflicts_stop_growing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
