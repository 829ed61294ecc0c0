/* A simulated GPU is probed, and the mapping's model then describes it. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "optimize/mapping/graph.h"
#include "tests/devices/support.h"
#include "tests/probe/simulated_gpu.h"
#include "tools/probe/probe.h"

#define assert_near(found, truth) assert_true(fabs((found) / (truth)-1) < 0.02)

static ew_device_info describe(gpu_model *model) {
    /* Its driver lies about everything. */
    return (ew_device_info){&simulated_gpu,
                            "simulated:0",
                            "Simulated",
                            .memory = 1 << 30,
                            .traits = ew_usual_traits(false, 4, 1e9),
                            .claims = {1e9, 100 << 10, 1e9, 1e9, 2, 16},
                            .handle = model};
}

static void assert_model_follows(const ew_device_info *info, const ew_probe *probe) {
    ew_error error;
    assert_false(ew_graph_of_device(info).traits.probed);
    assert_ok(ew_measured_save(info, ew_probe_for_model(probe), &error), error);
    ew_device_graph graph = ew_graph_of_device(info);
    assert_true(graph.traits.probed);
    assert_near(graph.cache.bytes, 256 << 10);
    assert_near(graph.cache.latency, 130e-9);
    assert_near(graph.cache.rate, 5e12 / 4);
    assert_near(graph.main.latency, 400e-9);
    assert_near(graph.main.rate, 3e12 / 4);
    assert_near(graph.shared.latency, 15e-9);
    assert_near(graph.traits.fma_rate, 15e12);
    assert_near(graph.traits.hertz, 1.8e9);
    assert_near(graph.traits.launch_latency, 3e-6);
    ew_device_info other = *info;
    other.memory /= 2;
    assert_false(ew_graph_of_device(&other).traits.probed);
}

TEST(the_timings_decide_and_the_model_follows) {
    gpu_model model = {{{{128, 32, {{3, 28}, {1, 36}}, LOPSIDED, .ns = 20, .hashed = true},
                         {128, 64, {{256, 8}}, LRU, .ns = 130, .hashed = true}},
                        .memory_ns = 400},
                       .hertz = 1.8e9,
                       .launch_seconds = 3e-6,
                       .shared_ns = 15,
                       .read_rates = {25e12, 5e12, 3e12},
                       .single_rate = 30e12,
                       .double_rate = 15e12};
    ew_device_info info = describe(&model);
    info.traits.group_shared = 48 << 10;
    ew_probe probe = {0};
    ew_error error;
    assert_ok(ew_probe_device(&(ew_probe_options){.mebibytes = 1}, &info, &probe, &error), error);
    assert_true(probe.fine_grained);
    assert_int_equal(probe.cache_count, 2);
    const ew_probe_cache *first = &probe.caches[0], *second = &probe.caches[1];
    assert_int_equal(first->line_bytes, 128);
    assert_int_equal(first->sector_bytes, 32);
    assert_int_equal(first->bytes, 120 * 128);
    assert_memory_equal(first->sets, model.machine.caches[0].sets, 2 * sizeof(ew_probe_sets));
    assert_int_equal(first->replacement, EW_REPLACEMENT_OTHER);
    assert_true(second->line_bytes == 128 && second->sector_bytes == 64);
    assert_near(first->latency_ns, 20);
    assert_near(first->bytes_per_second, 25e12);
    assert_near(probe.rates.single_fma_per_second, 30e12);
    assert_int_equal(probe.shared.banks, 32);
    assert_int_equal(probe.tlb_count, 0);
    assert_int_equal(probe.claims.caches[0].bytes, 100 << 10);
    assert_model_follows(&info, &probe);
}

TEST(what_is_unknown_or_damaged_leaves_the_model_as_it_was) {
    ew_device_info info = describe(NULL);
    /* Main memory was not reached, so this cache may not be the last. */
    const ew_probe probe = {.cache_count = 1, .caches = {{.bytes = 4096}}, .hertz = 2e9};
    ew_error error;
    assert_ok(ew_measured_save(&info, ew_probe_for_model(&probe), &error), error);
    ew_device_traits traits = ew_measured_traits(&info);
    assert_true(traits.hertz == 2e9 && traits.cache_bytes == info.traits.cache_bytes);
    assert_true(traits.memory_latency == info.traits.memory_latency);
    char path[PATH_MAX];
    assert_true(ew_measured_path(&info, path));
    assert_int_equal(truncate(path, 60), 0);
    assert_true(ew_measured_traits(&info).hertz == 1e9);
}

TEST(format_1_opens) {
    ew_device_traits traits = {0};
    ew_measured_apply(STORED_PROBE, &traits);
    assert_true(traits.hertz == 1e9 && traits.fma_rate == 2e9 && traits.cache_bytes == 3e6);
    assert_true(traits.cache_rate == 4e9 && traits.memory_rate == 5e9);
    assert_true(traits.shared_latency == 6e-9 && traits.cache_latency == 7e-9);
    assert_true(traits.memory_latency == 8e-9 && traits.launch_latency == 9e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SANDBOXED(the_timings_decide_and_the_model_follows),
        SANDBOXED(what_is_unknown_or_damaged_leaves_the_model_as_it_was),
        cmocka_unit_test(format_1_opens)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
