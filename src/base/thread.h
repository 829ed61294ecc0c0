#ifndef EW_BASE_THREAD_H
#define EW_BASE_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <time.h>

/* As pthread_create, but with signals blocked, so that the program's handlers run on its own
 * threads. */
static inline int ew_thread_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

/* A lock that is held for nanoseconds, so that it is better to spin for it than to sleep. */
static inline void ew_brief_lock_init(pthread_mutex_t *lock) {
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ADAPTIVE_NP);
    pthread_mutex_init(lock, &kind);
    pthread_mutexattr_destroy(&kind);
}

/* A condition whose timed waits go by the clock of base/clock.h. */
static inline void ew_condition_init(pthread_cond_t *condition) {
    pthread_condattr_t timing;
    pthread_condattr_init(&timing);
    pthread_condattr_setclock(&timing, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &timing);
    pthread_condattr_destroy(&timing);
}

/* Joins the thread if it ends in time; else detaches it and returns false. */
static inline bool ew_thread_join(pthread_t thread, double seconds) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    long long nanoseconds = deadline.tv_nsec + (long long)(seconds * 1e9);
    deadline.tv_sec += (time_t)(nanoseconds / 1000000000);
    deadline.tv_nsec = (long)(nanoseconds % 1000000000);
    if (pthread_timedjoin_np(thread, NULL, &deadline) == 0)
        return true;
    pthread_detach(thread);
    return false;
}

#endif
