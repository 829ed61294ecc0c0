/* Jobs that start batches of their own. */
#include <pthread.h>
#include <sched.h>

#include "base/error.h"
#include "runtime/job.h"
#include "testing.h"

enum { COUNT = 11, DEPTH = 3, LEAVES = COUNT * COUNT * COUNT, THREADS = 4 };

typedef struct record {
    ew_runtime *runtime;
    pthread_t caller;
    atomic_int runs[LEAVES], running, arrived, watches, strangers;
    atomic_bool crowded;
    int most_threads;
} record;

static void run_all(record *own, int threads, ew_job_batch batch, ew_status expected,
                    ew_error *error) {
    assert_int_equal(ew_runtime_new(&(ew_runtime_options){.threads = threads}, &own->runtime, NULL),
                     EW_OK);
    own->caller = pthread_self();
    assert_int_equal(ew_runtime_run_batch(own->runtime, batch, error), expected);
    assert_false(ew_runtime_is_in_job(own->runtime));
    ew_runtime_free(own->runtime);
}

typedef struct branch {
    record *all;
    size_t number, depth;
} branch;

static bool descend(void *context, size_t index, ew_workspace *workspace) {
    (void)workspace;
    const branch *above = context;
    branch own = {above->all, above->number * COUNT + index, above->depth + 1};
    if (own.depth < DEPTH)
        return ew_run_each(own.all->runtime, descend, &own, COUNT);
    own.all->runs[own.number] += ew_runtime_is_in_job(own.all->runtime);
    return true;
}

TEST(each_inner_job_runs_once) {
    for (int threads = 1; threads <= 2 * THREADS; threads++) {
        record own = {0};
        ew_job_batch batch = {&(ew_job_kind){.run = descend}, &(branch){&own, 0, 0}, COUNT, 0};
        run_all(&own, threads, batch, EW_OK, NULL);
        for (size_t i = 0; i < LEAVES; i++)
            assert_int_equal(own.runs[i], 1);
    }
}

/* It ends only if every thread has taken one. */
static bool meet(void *context, size_t index, ew_workspace *workspace) {
    (void)index, (void)workspace;
    record *own = context;
    for (own->arrived++; own->arrived % THREADS;)
        sched_yield();
    return true;
}

static bool call_meeting(void *context, size_t index, ew_workspace *workspace) {
    (void)workspace;
    record *own = context;
    return index == 0 || ew_run_each(own->runtime, meet, own, THREADS);
}

TEST(idle_threads_and_the_waiting_caller_join_an_inner_batch) {
    record own = {0};
    run_all(&own, THREADS, (ew_job_batch){&(ew_job_kind){.run = call_meeting}, &own, 2, 0}, EW_OK,
            NULL);
    assert_int_equal(own.arrived, THREADS);
}

static bool count_company(void *context, size_t index, ew_workspace *workspace) {
    (void)workspace;
    record *own = context;
    if (++own->running > own->most_threads)
        own->crowded = true;
    sched_yield();
    own->running--;
    own->runs[index]++;
    return true;
}

TEST(no_more_jobs_run_at_once_than_are_allowed) {
    for (int most = 1; most < THREADS; most++) {
        record own = {.most_threads = most};
        ew_job_batch batch = {&(ew_job_kind){.run = count_company}, &own, LEAVES, (size_t)most};
        run_all(&own, THREADS, batch, EW_OK, NULL);
        assert_false(own.crowded);
        assert_int_equal(own.runs[LEAVES - 1], 1);
    }
}

/* Job 2 fails only after a later one has begun to. */
static ew_status fail_from_the_third(void *context, size_t index, ew_error *error) {
    record *own = context;
    own->runs[index]++;
    while (index == 2 && !own->runs[3])
        sched_yield();
    return index < 2 ? EW_OK : EW_FAIL(error, EW_BAD_INPUT, "number %zu", index);
}

TEST(the_first_failure_is_the_result_and_no_more_jobs_start) {
    record own = {0};
    ew_error error;
    ew_job_batch batch = {&(ew_job_kind){.run_or_fail = fail_from_the_third}, &own, COUNT, 0};
    run_all(&own, THREADS, batch, EW_BAD_INPUT, &error);
    assert_string_equal(error.message, "number 2");
    assert_int_equal(own.runs[COUNT - 1], 0);
}

static void watch(void *context) {
    record *own = context;
    own->watches++;
    own->strangers += !pthread_equal(own->caller, pthread_self());
}

/* The caller's job ends once the other has begun, and the other once the caller has watched more.
 */
static bool await_watches(void *context, size_t index, ew_workspace *workspace) {
    (void)index, (void)workspace;
    record *own = context;
    bool is_caller = pthread_equal(own->caller, pthread_self());
    for (own->arrived++; is_caller ? own->arrived < 2 : own->watches < 3;)
        sched_yield();
    return true;
}

TEST(the_caller_alone_watches_and_does_so_while_it_waits) {
    record own = {0};
    ew_job_batch batch = {&(ew_job_kind){.run = await_watches, .watch = watch}, &own, 2, 0};
    run_all(&own, 2, batch, EW_OK, NULL);
    assert_true(own.watches >= 3);
    assert_int_equal(own.strangers, 0);
}

/* The odd jobs are cancelled once an inner job of one of them has started. */
static bool is_cancelled(const void *context, size_t index) {
    return index % 2 && ((const branch *)context)->all->arrived;
}

static bool run_until_cancelled(void *context, size_t index, ew_workspace *workspace) {
    (void)index, (void)workspace;
    const branch *own = context;
    own->all->arrived |= (int)(own->number % 2);
    return !ew_runtime_is_cancelled(own->all->runtime);
}

static bool start_inner_jobs(void *context, size_t index, ew_workspace *workspace) {
    (void)workspace;
    branch own = {((const branch *)context)->all, index, 1};
    own.all->runs[index] = ew_run_each(own.all->runtime, run_until_cancelled, &own, COUNT);
    return own.all->runs[index];
}

TEST(only_a_cancelled_job_ends_early_and_the_batch_succeeds) {
    static const ew_job_kind kind = {.run = start_inner_jobs, .is_cancelled = is_cancelled};
    for (int threads = 1; threads <= THREADS; threads++) {
        record own = {0};
        run_all(&own, threads, (ew_job_batch){&kind, &(branch){&own, 0, 0}, COUNT, 0}, EW_OK, NULL);
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal(own.runs[i], i % 2 == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_inner_job_runs_once),
        cmocka_unit_test(idle_threads_and_the_waiting_caller_join_an_inner_batch),
        cmocka_unit_test(no_more_jobs_run_at_once_than_are_allowed),
        cmocka_unit_test(the_first_failure_is_the_result_and_no_more_jobs_start),
        cmocka_unit_test(the_caller_alone_watches_and_does_so_while_it_waits),
        cmocka_unit_test(only_a_cancelled_job_ends_early_and_the_batch_succeeds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
