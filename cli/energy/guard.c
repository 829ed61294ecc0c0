#include "cli/energy/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/external/process.h"

void recover_clocks(void) {
    ew_journal_report journal;
    ew_error error;
    if (ew_clocks_recover(&journal, &error) != EW_OK)
        fprintf(stderr, "evowatt: warning: an earlier run left clocks changed: %s\n",
                error.message);
    else if (journal.settings && !journal.in_use)
        fputs("evowatt: restored the clocks that a killed run had left changed\n", stderr);
}

/* In a session of its own and with signals blocked, so that what ends this run spares it. */
static ew_status start_guardian(guarded_clocks *guarded, ew_error *error) {
    char *const arguments[] = {"evowatt", "clocks", "--restore", "--wait", NULL};
    int ends[2], cause = pipe2(ends, O_CLOEXEC) == 0 ? 0 : errno;
    if (!cause) {
        cause =
            ew_spawn("/proc/self/exe", arguments, (int[]){ends[0], STDERR_FILENO, STDERR_FILENO},
                     EW_SPAWN_SESSION, &guarded->guardian);
        close(ends[0]);
        guarded->lifeline = ends[1];
        if (cause)
            close(ends[1]);
    }
    if (!cause)
        return EW_OK;
    guarded->guardian = 0;
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot start the process that guards the clocks: %s",
                   strerror(cause));
}

static size_t count_settable(const ew_clocks *clocks) {
    size_t settable = 0;
    const char *told = "";
    for (size_t i = 0; i < ew_clocks_count(clocks); i++) {
        const char *refusal = ew_clocks_report(clocks, i).refusal;
        settable += !refusal;
        if (refusal && strcmp(refusal, told) != 0)
            fprintf(stderr, "evowatt: warning: %s\n", told = refusal);
    }
    return settable;
}

ew_status open_clocks(guarded_clocks *guarded, ew_error *error) {
    EW_TRY(ew_clocks_new(&guarded->clocks, error));
    if (ew_clocks_count(guarded->clocks))
        EW_TRY(ew_clocks_acquire(guarded->clocks, error));
    if (count_settable(guarded->clocks))
        return start_guardian(guarded, error);
    fprintf(stderr, "evowatt: warning: %s, so --set-clocks does nothing\n",
            ew_clocks_count(guarded->clocks)
                ? "no clock can be set"
                : "this machine shows neither cpufreq nor an NVIDIA GPU's clocks");
    close_clocks(guarded);
    return EW_OK;
}

bool close_clocks(guarded_clocks *guarded) {
    ew_error error;
    bool restored = !guarded->clocks || ew_clocks_restore(guarded->clocks, &error) == EW_OK;
    if (!restored)
        fprintf(stderr, "evowatt: warning: %s\n", error.message);
    ew_clocks_free(guarded->clocks);
    if (guarded->guardian) {
        kill(guarded->guardian, SIGKILL);
        waitpid(guarded->guardian, NULL, 0);
        close(guarded->lifeline);
    }
    *guarded = (guarded_clocks){0};
    return restored;
}
