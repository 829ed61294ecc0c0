#include "cli/energy/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"

enum { CANNOT_RUN = 126, NOT_FOUND = 127, SIGNALLED = 128, PIPE_WAIT_MILLISECONDS = 100 };
static const double LONGEST_WAIT_SECONDS = 3600;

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
static ew_status check_arguments(const program *wanted, ew_error *error) {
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
    static const int passed_on[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    bool piped = repeating && is_pipe(STDIN_FILENO);
    bool ready = piped && input_is_ready(PIPE_WAIT_MILLISECONDS);
    int waiting = 0;
    if (ready && ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0)
        return refuse_piped_input(error);
    *made = (runner){.meter = meter,
                     .input_start = repeating ? lseek(STDIN_FILENO, 0, SEEK_CUR) : -1,
                     .repeating = repeating,
                     .input_open = piped && !ready};
    sigemptyset(&made->held);
    for (size_t i = 0; i < sizeof passed_on / sizeof *passed_on; i++) {
        struct sigaction action;
        /* Under nohup, say, it stays ignored. */
        if (sigaction(passed_on[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&made->held, passed_on[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    sigaddset(&made->held, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &made->held, &made->before);
    return EW_OK;
}

void close_runner(runner *open) {
    if (open->meter)
        pthread_sigmask(SIG_SETMASK, &open->before, NULL);
}

static _Noreturn void become(const runner *open, const program *wanted, int complaints) {
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
    signal(SIGXFSZ, SIG_DFL);         /* which main ignores */
    pthread_sigmask(SIG_SETMASK, &open->before, NULL);
    for (int stream = 0; stream < 3; stream++)
        if (wanted->streams[stream])
            dup2(wanted->streams[stream], stream);
    for (char *const *entry = wanted->environment; entry && *entry; entry++)
        putenv(*entry);
    if (wanted->own_group)
        setpgid(0, 0);
    if ((!wanted->folder || chdir(wanted->folder) == 0) &&
        (!wanted->cpus || sched_setaffinity(0, sizeof *wanted->cpus, wanted->cpus) == 0))
        execvp(wanted->arguments[0], wanted->arguments);
    int cause = errno;
    _exit(write(complaints, &cause, sizeof cause) > 0 && cause == ENOENT ? NOT_FOUND : CANNOT_RUN);
}

static void note_signal(runner *open, int number) {
    if (number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM)
        open->stop_signal = number;
}

static void await(runner *open, const program *wanted, pid_t child, program_outcome *outcome) {
    int status = 0;
    struct rusage usage = {0};
    pid_t target = wanted->own_group ? -child : child;
    double deadline = wanted->timeout > 0 ? ew_clock_seconds() + wanted->timeout : INFINITY;
    if (wanted->own_group)
        setpgid(child, child); /* in case a signal comes before the child has done so */
    while (wait4(child, &status, WNOHANG, &usage) == 0) {
        if (ew_clock_seconds() >= deadline) {
            outcome->timed_out = true;
            deadline = INFINITY;
            kill(target, SIGKILL);
        }
        siginfo_t sent;
        struct timespec left =
            ew_clock_instant(fmin(fmax(deadline - ew_clock_seconds(), 0), LONGEST_WAIT_SECONDS));
        if (sigtimedwait(&open->held, &sent, &left) < 0 || sent.si_signo == SIGCHLD)
            continue;
        note_signal(open, sent.si_signo);
        /* The terminal sends its keys' signals to the program too. */
        if (wanted->own_group || sent.si_code != SI_KERNEL ||
            (sent.si_signo != SIGINT && sent.si_signo != SIGQUIT))
            kill(target, sent.si_signo);
    }
    outcome->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    outcome->exit_status = outcome->signal ? SIGNALLED + outcome->signal : WEXITSTATUS(status);
    outcome->peak_bytes = (uint64_t)usage.ru_maxrss * 1024;
}

static void take_pending_signals(runner *open) {
    for (int number; (number = sigtimedwait(&open->held, NULL, &(struct timespec){0})) > 0;)
        note_signal(open, number);
}

/* Returns 0, or why the program did not start. */
static int launch(runner *open, const program *wanted, program_outcome *outcome) {
    int complaints[2];
    if (pipe2(complaints, O_CLOEXEC) != 0)
        return errno;
    pid_t child = fork();
    if (child == 0)
        become(open, wanted, complaints[1]);
    int cause = child < 0 ? errno : 0;
    close(complaints[1]);
    if (child > 0) {
        await(open, wanted, child, outcome);
        if (read(complaints[0], &cause, sizeof cause) != sizeof cause)
            cause = 0;
    }
    close(complaints[0]);
    return cause;
}

ew_status run_program(runner *open, const program *wanted, program_outcome *outcome,
                      ew_error *error) {
    *outcome = (program_outcome){0};
    take_pending_signals(open);
    if (open->stop_signal)
        return EW_FAIL(error, EW_INTERRUPTED, "interrupted");
    if (open->repeating)
        EW_TRY(check_arguments(wanted, error));
    if (open->input_open && open->has_run && input_is_ready(0))
        return refuse_piped_input(error);
    outcome->exit_status = CANNOT_RUN;
    open->has_run = true;
    if (open->input_start >= 0)
        lseek(STDIN_FILENO, open->input_start, SEEK_SET);
    fflush(NULL);
    EW_TRY(ew_meter_start(open->meter, error));
    int cause = launch(open, wanted, outcome);
    ew_meter_stop(open->meter, &outcome->energy);
    take_pending_signals(open);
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
    exit(signal_number ? SIGNALLED + signal_number : exit_status);
}
