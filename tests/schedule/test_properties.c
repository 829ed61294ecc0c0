/* Seeded workloads on odd clusters. The checker judges them; test_library.c tests the checker. */
#include <math.h>
#include <stdlib.h>

#include "evowatt/schedule.h"
#include "kernels/random.h"
#include "tests/io/support.h"

enum { MOST_TASKS = 60, MOST_WIDTH = 5 };

typedef struct example {
    ew_server_kind kinds[3];
    ew_cluster cluster;
    ew_cluster_task tasks[MOST_TASKS];
    size_t count;
    bool limited;
} example;

static const ew_prediction ITEMS[] = {
    {.seconds = 1, .watts = 200},   {.seconds = 1.2, .watts = 150}, {.seconds = 1.2, .watts = 170},
    {.seconds = 1.3, .watts = 160}, {.seconds = 1.5, .watts = 110}, {.seconds = 2.5, .watts = 90}};
static const ew_operating_points POINTS = {
    .items = ITEMS, .count = sizeof ITEMS / sizeof *ITEMS, .usual = 0};

#define ONE_OF(random, ...)                                                                        \
    ((const double[]){__VA_ARGS__}[ew_random_below(                                                \
        (random), sizeof((const double[]){__VA_ARGS__}) / sizeof(double))])

static void draw_task(ew_random *random, ew_cluster_task *task, double spread, bool wide) {
    *task = ew_workload_task(ew_random_next(random), 0, 1, false);
    double scale = ONE_OF(random, 0.003, 0.03, 0.03);
    task->mei.d_s *= scale;
    task->mei.t0_s *= scale * ONE_OF(random, 0, 1, 1);
    task->mei.delta = ONE_OF(random, 0, 1, task->mei.delta, task->mei.delta);
    task->runs = task->mei.d_s + task->mei.t0_s;
    task->points = ew_random_below(random, 4) ? NULL : &POINTS;
    task->pairs = wide && ew_random_below(random, 2) ? 1 + ew_random_below(random, MOST_WIDTH) : 1;
    task->arrival_s = spread * ew_random_below(random, 30);
    task->deadline_s = task->arrival_s + task->runs * ONE_OF(random, 1, 1.1, 1.5, 3, 10);
}

static void draw(example *own, uint64_t seed) {
    ew_random random = ew_random_stream(seed, 0, 0, 0);
    double wake_s = ONE_OF(&random, 0, 0, 90), spread = ONE_OF(&random, 0, 10, 120);
    double origin = ONE_OF(&random, 0, 0, 1.7e9);
    own->limited = ew_random_below(&random, 3) == 0;
    own->cluster = (ew_cluster){.kinds = own->kinds,
                                .kind_count = 1 + ew_random_below(&random, 3),
                                .sleep_after_s = ONE_OF(&random, 0, 120, 120),
                                .interval = seed % 3 ? EW_MEI_WIDE : EW_MEI_NARROW,
                                .default_clocks = seed % 11 == 0};
    for (size_t i = 0; i < own->cluster.kind_count; i++)
        own->kinds[i] = (ew_server_kind){.pairs = (uint32_t)ONE_OF(&random, 1, 2, 4, 16),
                                         .count = own->limited ? MOST_WIDTH
                                                  : i          ? ew_random_below(&random, 3)
                                                               : 0,
                                         .idle_watts = ONE_OF(&random, 0, 30, 85, 300),
                                         .wake_joules = ONE_OF(&random, 0, 12000, 1e6),
                                         .wake_s = wake_s,
                                         .speed = i ? ONE_OF(&random, 0.7, 1.5) : 1,
                                         .power = i ? 1.2 : 1};
    own->count = (size_t)ONE_OF(&random, 1, 3, 8, 25, MOST_TASKS);
    bool wide = ew_random_below(&random, 3) == 0;
    for (size_t i = 0; i < own->count; i++) {
        draw_task(&random, &own->tasks[i], spread, wide);
        own->tasks[i].arrival_s += origin;
        own->tasks[i].deadline_s += origin + wake_s;
    }
}

/* The energy of a timetable that is valid, and on time unless the cluster is limited. */
static double joules_of(const example *own, ew_cluster_policy policy, bool online) {
    const ew_timetable_options options = {.policy = policy,
                                          .online = online,
                                          .theta = 0.7,
                                          .effort = 0.02,
                                          .allow_late = own->limited};
    ew_timetable timetable;
    ew_audit audit = {0};
    ew_error error = {0};
    if (ew_timetable_make(&own->cluster, own->tasks, own->count, &options, &timetable, &error) ==
        EW_OK)
        ew_timetable_audit(&own->cluster, own->tasks, own->count, online, &timetable, &audit,
                           &error);
    assert_string_equal(error.message, "");
    assert_true(own->limited || audit.late_count == 0);
    double joules = audit.late_count ? INFINITY : audit.joules;
    ew_audit_free(&audit);
    ew_timetable_free(&timetable);
    return joules;
}

TEST(every_policy_is_valid_and_above_the_bound) {
    const char *asked = getenv("EVOWATT_SEEDS");
    for (uint64_t seed = 0; seed < (asked ? strtoull(asked, NULL, 10) : 150); seed++) {
        example own;
        double bound;
        draw(&own, seed);
        assert_int_equal(ew_timetable_bound(&own.cluster, own.tasks, own.count, &bound, NULL),
                         EW_OK);
        assert_true(bound > 0);
        for (int policy = 0; policy < EW_CLUSTER_POLICIES; policy++) {
            assert_true(joules_of(&own, policy, true) >= bound);
            assert_true(joules_of(&own, policy, false) >= bound);
        }
    }
}

/* The power at a moment, added up anew from the placements and the periods. */
static double watts_at(const example *own, const ew_timetable *timetable, const ew_audit *audit,
                       double time) {
    double watts = 0;
    for (const ew_awake_period *on = audit->periods; on < audit->periods + audit->period_count;
         on++) {
        const ew_server_kind *kind = &own->kinds[timetable->server_kinds[on->server]];
        watts += on->on_s <= time && time < on->off_s ? kind->pairs * kind->idle_watts : 0;
    }
    for (size_t i = 0; i < own->count; i++) {
        const ew_placement *at = &timetable->placements[i];
        double idle = own->kinds[timetable->server_kinds[at->berths->server]].idle_watts;
        watts +=
            at->start_s <= time && time < at->end_s ? own->tasks[i].pairs * (at->watts - idle) : 0;
    }
    return watts;
}

TEST(every_policy_keeps_the_power_cap) {
    const char *asked = getenv("EVOWATT_SEEDS");
    for (uint64_t seed = 0; seed < (asked ? strtoull(asked, NULL, 10) : 100); seed++) {
        example own;
        draw(&own, seed);
        /* Enough for the widest task alone, and so any refusal is a fault. */
        double cap = own.cluster.power_cap_w =
            (1 + 0.3 * (double)(seed % 4)) *
            (MOST_WIDTH * 210 + (own.kinds->pairs + MOST_WIDTH) * own.kinds->idle_watts);
        for (int rule = 0; rule < 2 * EW_CLUSTER_POLICIES; rule++) {
            const ew_timetable_options options = {rule / 2, rule % 2, 1, .effort = 0.02,
                                                  .allow_late = true};
            ew_timetable timetable;
            ew_audit audit = {0};
            ew_error error = {0};
            if (ew_timetable_make(&own.cluster, own.tasks, own.count, &options, &timetable,
                                  &error) == EW_OK)
                ew_timetable_audit(&own.cluster, own.tasks, own.count, options.online, &timetable,
                                   &audit, &error);
            assert_string_equal(error.message, "");
            for (size_t i = 0; i < own.count; i++)
                assert_true(watts_at(&own, &timetable, &audit, timetable.placements[i].start_s) <=
                            cap * (1 + 1e-9));
            ew_audit_free(&audit);
            ew_timetable_free(&timetable);
        }
    }
}

static ew_timetable online(const example *own, size_t count, ew_cluster_policy policy) {
    const ew_timetable_options options = {
        .policy = policy, .online = true, .theta = 0.7, .effort = 1, .allow_late = true};
    ew_timetable timetable;
    assert_int_equal(
        ew_timetable_make(&own->cluster, own->tasks, count, &options, &timetable, NULL), EW_OK);
    return timetable;
}

static int compare_arrivals(const void *left, const void *right) {
    const ew_cluster_task *first = left, *second = right;
    if (first->arrival_s != second->arrival_s)
        return first->arrival_s < second->arrival_s ? -1 : 1;
    return (first->deadline_s > second->deadline_s) - (first->deadline_s < second->deadline_s);
}

static void expect_same(const ew_placement *first, const ew_placement *second, uint32_t pairs) {
    assert_memory_equal(first, second, offsetof(ew_placement, berths));
    assert_memory_equal(first->berths, second->berths, pairs * sizeof *first->berths);
}

TEST(online_placements_do_not_depend_on_later_arrivals) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        example own;
        draw(&own, seed);
        qsort(own.tasks, own.count, sizeof *own.tasks, compare_arrivals);
        size_t known = own.count / 2 + 1;
        while (known < own.count && own.tasks[known].arrival_s == own.tasks[known - 1].arrival_s)
            known++;
        for (int policy = 0; policy < EW_CLUSTER_POLICIES && known < own.count; policy++) {
            ew_timetable all = online(&own, own.count, policy), some = online(&own, known, policy);
            for (size_t i = 0; i < known; i++)
                expect_same(&all.placements[i], &some.placements[i], own.tasks[i].pairs);
            ew_timetable_free(&all);
            ew_timetable_free(&some);
        }
    }
}

TEST(one_arrival_at_a_time_gives_the_online_timetable) {
    for (uint64_t seed = 0; seed < 60; seed++) {
        example own;
        draw(&own, seed);
        qsort(own.tasks, own.count, sizeof *own.tasks, compare_arrivals);
        ew_timetable all = online(&own, own.count, EW_CLUSTER_MARGINAL);
        ew_timetable_options options = ew_timetable_defaults();
        options.allow_late = true;
        ew_scheduler *scheduler;
        assert_int_equal(ew_scheduler_new(&own.cluster, &options, &scheduler, NULL), EW_OK);
        for (size_t i = 0; i < own.count; i++) {
            ew_berth berths[MOST_WIDTH];
            ew_placement placement = {.berths = berths};
            assert_int_equal(ew_scheduler_place(scheduler, &own.tasks[i], &placement, NULL), EW_OK);
            expect_same(&all.placements[i], &placement, own.tasks[i].pairs);
            assert_int_equal(ew_scheduler_server_kind(scheduler, berths->server),
                             all.server_kinds[berths->server]);
        }
        ew_scheduler_free(scheduler);
        ew_timetable_free(&all);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_policy_is_valid_and_above_the_bound),
        cmocka_unit_test(every_policy_keeps_the_power_cap),
        cmocka_unit_test(online_placements_do_not_depend_on_later_arrivals),
        cmocka_unit_test(one_arrival_at_a_time_gives_the_online_timetable)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
