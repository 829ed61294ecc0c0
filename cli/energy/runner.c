#include "cli/energy/runner.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

enum { PIPE_WAIT_MILLISECONDS = 100 };

static bool is_pipe(int file) {
    struct stat facts;
    return fstat(file, &facts) == 0 && S_ISFIFO(facts.st_mode);
}

/* Whether standard input holds data or has been closed. */
static bool input_is_ready(int milliseconds) {
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, milliseconds) > 0;
}

static ew_status refuse_piped_input(ew_error *error) {
    return EW_FAIL(error, EW_BAD_INPUT,
                   "only the first run could read piped input; save it to a file, and give it "
                   "with < FILE, or else give < /dev/null");
}

/* A shell makes such a name for <(...). */
static ew_status check_arguments(const ew_process *wanted, ew_error *error) {
    static const char OPEN_FILES[] = "/dev/fd/";
    for (char *const *word = wanted->arguments; *word; word++) {
        const char *name = strstr(*word, OPEN_FILES);
        char *end = NULL;
        int file = name ? (int)strtol(name + strlen(OPEN_FILES), &end, 10) : 0;
        if (file > STDERR_FILENO && !*end && is_pipe(file) &&
            (fcntl(file, F_GETFL) & O_ACCMODE) == O_RDONLY)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "only the first run could read the piped input %s; save it to a file",
                           name);
    }
    return EW_OK;
}

ew_status open_runner(runner *made, ew_meter *meter, bool repeating, ew_error *error) {
    bool piped = repeating && is_pipe(STDIN_FILENO);
    bool ready = piped && input_is_ready(PIPE_WAIT_MILLISECONDS);
    int waiting = 0;
    if (ready && ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0)
        return refuse_piped_input(error);
    *made = (runner){.meter = meter,
                     .input_start = repeating ? lseek(STDIN_FILENO, 0, SEEK_CUR) : -1,
                     .repeating = repeating,
                     .input_open = piped && !ready};
    signal(SIGCHLD, SIG_DFL);
    ew_signals_hold(&made->signals);
    return EW_OK;
}

ew_status run_program(runner *open, const ew_process *wanted, ew_process_exit *outcome,
                      ew_energy *energy, ew_error *error) {
    *outcome = (ew_process_exit){0};
    if (ew_signals_poll(&open->signals))
        return EW_FAIL(error, EW_INTERRUPTED, "interrupted");
    if (open->repeating)
        EW_TRY(check_arguments(wanted, error));
    if (open->input_open && open->has_run && input_is_ready(0))
        return refuse_piped_input(error);
    open->has_run = true;
    if (open->input_start >= 0)
        lseek(STDIN_FILENO, open->input_start, SEEK_SET);
    fflush(NULL);
    EW_TRY(ew_meter_start(open->meter, error));
    int cause = ew_process_run(wanted, &open->signals, outcome);
    ew_meter_stop(open->meter, energy);
    if (!cause)
        return EW_OK;
    return EW_FAIL(
        error, EW_BAD_INPUT, "cannot run '%s': %s%s", wanted->arguments[0], strerror(cause),
        strpbrk(wanted->arguments[0], " |>") ? "; for a shell's line, give sh -c 'LINE'" : "");
}

void exit_like(int exit_status, int signal_number) {
    fflush(NULL);
    if (signal_number) {
        /* A core file of this process would replace the program's. */
        prctl(PR_SET_DUMPABLE, 0);
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, signal_number);
        signal(signal_number, SIG_DFL);
        pthread_sigmask(SIG_UNBLOCK, &only, NULL);
        raise(signal_number);
    }
    exit(signal_number ? EW_EXIT_SIGNALLED + signal_number : exit_status);
}
