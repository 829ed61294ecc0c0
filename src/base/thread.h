#ifndef EW_BASE_THREAD_H
#define EW_BASE_THREAD_H

#include <pthread.h>
#include <signal.h>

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

#endif
