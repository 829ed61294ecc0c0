/* The checker against timetables with known sums and faults, and the scheduler's refusals. */
#include <string.h>

#include "evowatt/schedule.h"
#include "tests/io/support.h"

/* Three tasks of 100 s and 200 W on one server of two pairs. */
typedef struct example {
    ew_server_kind kind;
    ew_cluster cluster;
    ew_cluster_task tasks[3];
    ew_placement placements[3];
    ew_berth berths[3];
    uint32_t server_kinds[2];
    ew_timetable timetable;
} example;

static void start(example *own, double last_start) {
    const double starts[] = {0, 50, last_start};
    *own = (example){
        {.pairs = 2, .count = 1, .idle_watts = 10, .wake_joules = 1000, .speed = 1, .power = 1},
        {.kinds = &own->kind, .kind_count = 1, .sleep_after_s = 120, .interval = EW_MEI_WIDE},
        .timetable = {own->placements, own->berths, own->server_kinds, .server_count = 1}};
    for (uint32_t i = 0; i < 3; i++) {
        own->tasks[i] =
            (ew_cluster_task){"job", starts[i], 1000, 1, .mei = {50, 50, 100, 90, 0.5, 10}};
        own->berths[i] = (ew_berth){0, i % 2};
        own->placements[i] = (ew_placement){.start_s = starts[i],
                                            .end_s = starts[i] + 100,
                                            .watts = 200,
                                            .voltage = 1,
                                            .core = 1,
                                            .mem = 1,
                                            .berths = &own->berths[i]};
    }
}

static void expect_sums(const example *own, int idle, int waking, size_t late) {
    ew_audit audit;
    assert_int_equal(
        ew_timetable_audit(&own->cluster, own->tasks, 3, true, &own->timetable, &audit, NULL),
        EW_OK);
    assert_true(audit.running_joules == 60000 && audit.idle_joules == idle &&
                audit.waking_joules == waking && audit.joules == 60000 + idle + waking);
    assert_int_equal(audit.late_count, late);
    ew_audit_free(&audit);
}

static void expect_fault(example *own, const char *cause) {
    ew_audit audit;
    ew_error error;
    assert_int_equal(
        ew_timetable_audit(&own->cluster, own->tasks, 3, true, &own->timetable, &audit, &error),
        EW_BAD_INPUT);
    assert_non_null(strstr(error.message, cause));
    ew_audit_free(&audit);
    start(own, 200);
}

TEST(a_server_sleeps_only_after_more_than_its_idle_time) {
    example own;
    start(&own, 270);
    expect_sums(&own, 10 * (2 * 490 - 300), 1000, 0);
    start(&own, 271);
    expect_sums(&own, 10 * (2 * (270 + 220) - 300), 2000, 0);
    start(&own, 901);
    expect_sums(&own, 10 * (2 * (270 + 220) - 300), 2000, 1);
}

TEST(the_checker_finds_each_kind_of_fault) {
    example own;
    start(&own, 99);
    expect_fault(&own, "overlaps");
    own.tasks[1].arrival_s = 51;
    expect_fault(&own, "before it arrives");
    own.placements[1].end_s -= 0.01;
    expect_fault(&own, "duration");
    own.placements[1].watts = 199;
    expect_fault(&own, "power");
    own.placements[1].core = 1.01;
    expect_fault(&own, "not allowed");
    own.placements[1].mem = 0.4;
    expect_fault(&own, "not allowed");
    own.berths[1].pair = 2;
    expect_fault(&own, "does not exist");
    own.timetable.server_count = 2;
    expect_fault(&own, "no server 1");
    own.kind.wake_s = 1;
    expect_fault(&own, "awake");
}

TEST(a_refused_task_books_nothing) {
    example own;
    start(&own, 200);
    const ew_timetable_options options = ew_timetable_defaults();
    ew_scheduler *scheduler;
    ew_error error;
    ew_placement *placement = own.placements;
    assert_int_equal(ew_scheduler_new(&own.cluster, &options, &scheduler, NULL), EW_OK);
    own.tasks[1].deadline_s = 60;
    for (int i = 0; i < 3; i++)
        assert_int_equal(ew_scheduler_place(scheduler, &own.tasks[1], placement, &error),
                         EW_BAD_INPUT);
    assert_non_null(strstr(error.message, "'job' would end 78.7"));
    assert_int_equal(ew_scheduler_place(scheduler, &own.tasks[0], placement, &error), EW_BAD_INPUT);
    assert_non_null(strstr(error.message, "rising arrival"));
    own.tasks[1].deadline_s = 150;
    assert_int_equal(ew_scheduler_place(scheduler, &own.tasks[1], placement, &error), EW_OK);
    assert_true(placement->start_s == 50 && placement->end_s <= 150);
    ew_scheduler_free(scheduler);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_server_sleeps_only_after_more_than_its_idle_time),
        cmocka_unit_test(the_checker_finds_each_kind_of_fault),
        cmocka_unit_test(a_refused_task_books_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
