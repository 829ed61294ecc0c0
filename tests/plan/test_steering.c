/* Changing threads and rests while work is under way loses no job and repeats none. */
#include <stdlib.h>
#include <unistd.h>

#include "../core/testing.h"
#include "evowatt/planning.h"
#include "runtime/backends/cpu/pool.h"
#include "runtime/dispatcher.h"

enum { THREADS = 4, JOBS = 200, STREAMS = 5, ITEMS = 16 };

typedef struct tally {
    ew_pool *pool;
    atomic_int runs[JOBS], running, most_running;
} tally;

static bool count_job(void *context, size_t index, ew_workspace *workspace) {
    (void)workspace;
    tally *own = context;
    int running = ++own->running;
    if (running > own->most_running)
        own->most_running = running;
    own->runs[index]++;
    if (own->pool && index % 37 == 0)
        ew_pool_set_width(own->pool, 1 + (int)(index / 37 * 3 % THREADS));
    if (index % 20 == 0)
        usleep(10);
    own->running--;
    return true;
}

TEST(a_pool_follows_its_width_within_and_between_batches) {
    ew_pool *pool;
    assert_int_equal(ew_pool_new(&(ew_runtime_options){.threads = THREADS}, &pool, NULL), EW_OK);
    for (int round = 0; round < 120; round++) {
        int width = 1 + round / 2 % THREADS;
        tally own = {.pool = round % 2 ? pool : NULL};
        ew_job_batch batch = {&(ew_job_kind){.run = count_job}, &own, round % 5 ? JOBS : 1, 0};
        ew_pool_set_width(pool, width);
        assert_int_equal(ew_pool_run(pool, batch, NULL), EW_OK);
        for (size_t i = 0; i < JOBS; i++)
            assert_int_equal(own.runs[i], i < batch.count);
        assert_true(own.pool || own.most_running <= width);
    }
    ew_pool_set_width(pool, 1);
    ew_pool_run(pool, (ew_job_batch){&(ew_job_kind){.run = count_job}, &(tally){0}, 2, 0}, NULL);
    ew_pool_free(pool); /* with threads on the bench */
}

TEST(a_resting_worker_takes_nothing_unless_no_other_can) {
    ew_policy policy = {
        {{.threads = 2, .able = true, .resting = true}, {.threads = 1, .able = true}}, .count = 2};
    assert_int_equal(ew_policy_offer(&policy, EW_CPU, 100, 0), 0);
    assert_true(ew_policy_offer(&policy, 1, 100, 0) > 0);
    policy.workers[1].able = false;
    assert_true(ew_policy_offer(&policy, EW_CPU, 100, 0) > 0);
    policy.workers[1].able = policy.workers[1].resting = true;
    assert_true(ew_policy_offer(&policy, EW_CPU, 100, 0) > 0);
    policy.workers[EW_CPU].resting = false;
    assert_int_equal(ew_policy_offer(&policy, 1, 100, 0), 0);
}

/* One long flow, whose evaluations sleep, so that it lasts on any machine. */
typedef struct endless {
    ew_runtime *runtime;
    atomic_int rounds_left;
    atomic_int delivered[STREAMS][ITEMS], faults;
    int rounds[STREAMS];
} endless;

static uint32_t advance(void *context, uint32_t stream) {
    endless *own = context;
    for (int item = 0; item < ITEMS; item++)
        own->faults += own->delivered[stream][item] != own->rounds[stream];
    own->rounds[stream]++;
    return own->rounds_left-- > 0 ? ITEMS : 0;
}

static void describe(void *context, uint32_t stream, uint32_t item, ew_flow_request *request) {
    (void)context, (void)stream, (void)item, (void)request;
}

static bool solve(const ew_flow_request *request, ew_workspace *workspace, ew_answer *answer) {
    (void)request, (void)workspace, (void)answer;
    usleep(200);
    return true;
}

static void deliver(void *context, uint32_t stream, uint32_t item, const ew_answer *answer) {
    (void)answer;
    ((endless *)context)->delivered[stream][item]++;
}

TEST(one_long_flow_is_calibrated_while_it_runs) {
    ew_meter *meter;
    endless own = {.rounds_left = 800};
    ew_runtime_options options = {.threads = THREADS, .devices = "cpu"};
    assert_int_equal(ew_meter_new(&(ew_meter_options){.no_drivers = true}, &meter, NULL), EW_OK);
    assert_int_equal(ew_meter_start(meter, NULL), EW_OK);
    assert_int_equal(ew_runtime_new(&options, &own.runtime, NULL), EW_OK);
    assert_int_equal(
        ew_runtime_plan(own.runtime,
                        &(ew_planning){.energy_weight = 2, .meter = meter, .clocks = NULL}, NULL),
        EW_BAD_INPUT);
    assert_int_equal(
        ew_runtime_plan(own.runtime,
                        &(ew_planning){.energy_weight = 0, .meter = meter, .clocks = NULL}, NULL),
        EW_OK);
    ew_runtime_expect(own.runtime, 60);
    const ew_evaluator evaluator = {.type = &(ew_evaluator_type){.solve = solve}, .id = 1};
    const ew_flow flow = {&evaluator, &own, STREAMS, advance, describe, deliver};
    assert_int_equal(ew_runtime_flow(own.runtime, &flow, NULL), EW_OK);
    ew_plan_report report;
    ew_runtime_end_plan(own.runtime, &report);
    assert_int_equal(own.faults, 0);
    assert_int_equal(ew_runtime_worker_report(own.runtime, 0).evaluations, 800 * ITEMS);
    assert_true(report.planned && report.account.estimated && report.account.trials > 0);
    ew_runtime_free(own.runtime);
    ew_meter_free(meter);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_follows_its_width_within_and_between_batches),
        cmocka_unit_test(a_resting_worker_takes_nothing_unless_no_other_can),
        cmocka_unit_test(one_long_flow_is_calibrated_while_it_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
