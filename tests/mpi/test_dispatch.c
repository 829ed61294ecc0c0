/* The dispatcher on simulated clusters, the division of a node, and damaged messages. */
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "kernels/random.h"
#include "runtime/backends/mpi/division.h"
#include "runtime/backends/mpi/message.h"
#include "tests/mpi/simulator.h"

static const simulated_job POINTS = {.tasks_a_thread = 4,
                                     .steps = 4,
                                     .breadth = 1,
                                     .of_points = true,
                                     .task_seconds = 5,
                                     .bytes_out = 240,
                                     .bytes_back = 8};
static const simulated_job WIDE_POINTS = {.tasks_a_thread = 4,
                                          .steps = 4,
                                          .breadth = 16,
                                          .of_points = true,
                                          .task_seconds = 5,
                                          .bytes_out = 34000,
                                          .bytes_back = 34000};
static const simulated_job ISLANDS = {.tasks_a_thread = 4,
                                      .steps = 60,
                                      .breadth = 50,
                                      .task_seconds = 0.25,
                                      .bytes_out = 300,
                                      .bytes_back = 300,
                                      .state_bytes = 40000};

static simulated_cluster cluster_of(int nodes) {
    return (simulated_cluster){.nodes = nodes, .seed = 1, .latency = 50e-6, .bandwidth = 1.25e9};
}

static simulated_outcome run_soundly(const simulated_cluster *cluster, const simulated_job *job) {
    simulated_outcome outcome = simulate_cluster(cluster, job);
    assert_int_equal(outcome.status, EW_OK);
    assert_int_equal(outcome.faults, 0);
    assert_true(outcome.efficiency > 0 && outcome.efficiency < 1.1);
    return outcome;
}

static void every_task_is_done_once_with_its_state(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 400; seed++) {
        uint64_t dice = ew_mix(seed);
        simulated_cluster cluster = cluster_of(2 + (int)(dice % 13));
        cluster.seed = seed;
        cluster.slowing_node = (int)(dice >> 8 & 1);
        cluster.wasteful_node = (int)(dice >> 9 & 1);
        cluster.energy_weight = (double)(dice >> 10 & 3) / 3;
        simulated_job job = {.tasks = 1 + (uint32_t)(dice >> 16) % (dice >> 12 & 1 ? 9 : 900),
                             .steps = 6,
                             .breadth = (uint32_t)(dice >> 48 & 3),
                             .of_points = seed % 3 == 0,
                             .task_seconds = 1e-7 * (double)(1U << (dice >> 50) % 24),
                             .state_bytes = 1000,
                             .permutations = (uint32_t)(dice >> 40 & 31),
                             .permutation_islands = 3};
        run_soundly(&cluster, &job);
    }
}

static void unequal_nodes_are_kept_busy(void **state) {
    (void)state;
    for (int nodes = 16; nodes <= 256; nodes *= 16) {
        simulated_cluster cluster = cluster_of(nodes);
        assert_true(run_soundly(&cluster, &POINTS).efficiency >= 0.6);
        assert_true(run_soundly(&cluster, &WIDE_POINTS).efficiency >= 0.85);
        assert_true(run_soundly(&cluster, &ISLANDS).efficiency >= 0.75);
    }
}

static void islands_leave_a_node_that_slows_down(void **state) {
    (void)state;
    simulated_cluster cluster = cluster_of(16);
    cluster.slowing_node = 3;
    simulated_outcome outcome = run_soundly(&cluster, &ISLANDS);
    assert_true(outcome.efficiency > 0.7); /* staying would give about a third */
    assert_true(outcome.moves < 2 * (uint64_t)outcome.tasks);
}

static void a_node_that_was_slow_once_is_tried_again(void **state) {
    (void)state;
    simulated_cluster cluster = cluster_of(4);
    simulated_job job = ISLANDS;
    job.tasks = 16;
    job.steps = 20000;
    cluster.stalling_node = 2;
    assert_true(run_soundly(&cluster, &job).stalled_tasks > job.steps);
}

static void permutations_keep_a_large_cluster_busy(void **state) {
    (void)state;
    simulated_cluster cluster = cluster_of(1024);
    simulated_job job = {.tasks = 72,
                         .steps = 10,
                         .breadth = 32,
                         .task_seconds = 0.1,
                         .bytes_back = 7500,
                         .state_bytes = 40000,
                         .permutations = 49999,
                         .permutation_islands = 60};
    assert_true(run_soundly(&cluster, &job).efficiency >= 0.9);
}

static void only_an_energy_weight_leaves_a_wasteful_node_out(void **state) {
    (void)state;
    const simulated_job *jobs[] = {&POINTS, &ISLANDS};
    for (size_t i = 0; i < 2; i++) {
        simulated_cluster cluster = cluster_of(8);
        cluster.energy_weight = 0.5;
        assert_int_equal(run_soundly(&cluster, jobs[i]).resting, 0);
        cluster.wasteful_node = 2;
        simulated_outcome outcome = run_soundly(&cluster, jobs[i]);
        assert_true(outcome.resting == 1 && outcome.wasteful_rests);
        cluster.energy_weight = 0;
        assert_int_equal(run_soundly(&cluster, jobs[i]).resting, 0);
    }
}

static void a_failure_ends_the_batch_with_nothing_in_flight(void **state) {
    (void)state;
    simulated_cluster cluster = cluster_of(16);
    cluster.failing_node = 7;
    simulated_outcome outcome = simulate_cluster(&cluster, &POINTS);
    assert_int_equal(outcome.status, EW_SYSTEM_ERROR);
    assert_string_equal(outcome.error.message, "rank 7: it broke");
    assert_int_equal(outcome.faults, 0);
}

static ew_rank_resources claim_of(char node, size_t first_cpu, int cpus) {
    ew_rank_resources claim = {.node = {node}, .allowed = cpus, .most = INT_MAX};
    for (size_t cpu = first_cpu; cpu < first_cpu + (size_t)cpus; cpu++)
        CPU_SET_S(cpu, sizeof claim.mask, claim.mask.sets);
    return claim;
}

static void ranks_divide_the_processors_that_they_share(void **state) {
    (void)state;
    ew_rank_resources claims[] = {claim_of('a', 0, 8), claim_of('b', 0, 4), claim_of('a', 0, 8),
                                  claim_of('b', 4, 2), claim_of('a', 0, 8), claim_of('c', 0, 1),
                                  claim_of('c', 0, 1), claim_of('d', 0, 64)};
    claims[2].asked = 7;
    claims[7].most = 6;
    const int threads[] = {3, 4, 7, 2, 2, 1, 1, 6}, allotted[] = {3, 4, 3, 2, 2, 1, 0, 6};
    const int firsts[] = {0, 1, 0, 1, 0, 5, 5, 7};
    ew_rank_share shares[8];
    ew_divide_threads(claims, 8, shares);
    for (int rank = 0, before = 0; rank < 8; before += threads[rank++]) {
        assert_int_equal(shares[rank].threads, threads[rank]);
        assert_int_equal(shares[rank].allotted, allotted[rank]);
        assert_int_equal(shares[rank].first_on_node, firsts[rank]);
        assert_int_equal(shares[rank].first_thread, before);
    }
}

static void each_device_goes_to_one_rank_that_sees_it(void **state) {
    (void)state;
    ew_rank_resources claims[] = {
        {.node = "a", .device_count = 3, .devices = {1, 2, 3}},
        {.node = "a", .device_count = 3, .devices = {1, 2, 3}},
        {.node = "b", .device_count = 1, .devices = {1}},
        {.node = "b", .device_count = 1, .devices = {2}},
        {.node = "b", .device_count = 1, .devices = {2}},
        {.node = "b", .device_count = 1, .devices = {2}, .needs_device = true}};
    const uint32_t skipped[] = {2, 5, 0, 0, 1, 0};
    ew_rank_share shares[6];
    ew_divide_threads(claims, 6, shares);
    ew_divide_devices(claims, 6, shares);
    for (int rank = 0; rank < 6; rank++)
        assert_int_equal(shares[rank].skipped_devices, skipped[rank]);
}

static bool keep(void *self, ew_mpi_packet packet) {
    *(ew_mpi_packet *)self = packet;
    return true;
}

static void a_changed_or_short_message_is_refused(void **state) {
    (void)state;
    ew_mpi_packet sent;
    ew_message message = ew_message_start(1, EW_MESSAGE_GATHER);
    ew_record_text(&message.body, NULL, "here");
    assert_true(ew_message_send(&(ew_transport){.self = &sent, .send = keep}, &message));
    for (size_t damage = 0; damage <= 2 * sent.size; damage++) {
        unsigned char *bytes = memcpy(malloc(sent.size), sent.bytes, sent.size);
        if (damage < sent.size)
            bytes[damage] ^= 4;
        ew_mpi_packet packet = {1, bytes, damage < sent.size ? sent.size : damage - sent.size};
        assert_int_equal(ew_message_open(packet, &message, NULL) == EW_OK, damage == 2 * sent.size);
        ew_record_free(&message.body);
    }
    free(sent.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_task_is_done_once_with_its_state),
        cmocka_unit_test(unequal_nodes_are_kept_busy),
        cmocka_unit_test(islands_leave_a_node_that_slows_down),
        cmocka_unit_test(a_node_that_was_slow_once_is_tried_again),
        cmocka_unit_test(permutations_keep_a_large_cluster_busy),
        cmocka_unit_test(only_an_energy_weight_leaves_a_wasteful_node_out),
        cmocka_unit_test(a_failure_ends_the_batch_with_nothing_in_flight),
        cmocka_unit_test(ranks_divide_the_processors_that_they_share),
        cmocka_unit_test(each_device_goes_to_one_rank_that_sees_it),
        cmocka_unit_test(a_changed_or_short_message_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
