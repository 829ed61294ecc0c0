#include "runtime/teams.h"

#include <sched.h>

#include "base/error.h"
#include "testing.h"

enum { COUNT = 11, THREADS = 4 };

typedef struct record {
    atomic_int runs[COUNT], ended;
    size_t widths[COUNT], failing, waiting;
} record;

static ew_status run(void *context, size_t index, ew_runtime *team, const atomic_bool *cancelled,
                     ew_error *error) {
    record *own = context;
    own->runs[index]++;
    own->widths[index] = ew_runtime_width(team);
    while (index >= own->waiting && !*cancelled)
        sched_yield();
    own->ended++;
    return index == own->failing ? EW_FAIL(error, EW_BAD_INPUT, "number %zu", index) : EW_OK;
}

static bool watch(void *context) {
    const record *own = context;
    return (size_t)own->ended < own->waiting;
}

static ew_status run_all(record *own, size_t most_teams, ew_error *error) {
    ew_runtime *runtime;
    assert_int_equal(ew_runtime_new(&(ew_runtime_options){.threads = THREADS}, &runtime, NULL),
                     EW_OK);
    ew_status status =
        ew_teams_run(runtime, &(ew_team_batch){run, watch, own, COUNT, most_teams}, error);
    ew_runtime_free(runtime);
    return status;
}

TEST(each_runs_once_and_the_last_gets_the_idle_threads) {
    for (size_t teams = 0; teams <= THREADS + 1; teams++) {
        record own = {.failing = COUNT, .waiting = COUNT};
        assert_int_equal(run_all(&own, teams, NULL), EW_OK);
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal(own.runs[i], 1);
        if (teams == 2)
            assert_true(own.widths[0] == 2 && own.widths[COUNT - 1] == THREADS);
    }
}

TEST(a_failure_is_the_result) {
    record own = {.failing = 2, .waiting = COUNT};
    ew_error error;
    assert_int_equal(run_all(&own, THREADS, &error), EW_BAD_INPUT);
    assert_string_equal(error.message, "number 2");
    assert_int_equal(own.runs[COUNT - 1], 0);
}

TEST(a_cancellation_reaches_those_that_run_and_starts_no_more) {
    record own = {.failing = COUNT, .waiting = 3};
    assert_int_equal(run_all(&own, THREADS, NULL), EW_OK);
    assert_in_range(own.ended, 3, 3 + THREADS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_runs_once_and_the_last_gets_the_idle_threads),
        cmocka_unit_test(a_failure_is_the_result),
        cmocka_unit_test(a_cancellation_reaches_those_that_run_and_starts_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
