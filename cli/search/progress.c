#include "cli/search/progress.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"

enum { BAR_WIDTH = 30 };
static const double TERMINAL_SECONDS = 0.1, LOG_SECONDS = 10;
/* `timeout` and shells may deliver one request twice, to the process and to its group. */
static const double ECHO_SECONDS = 0.25;

static volatile sig_atomic_t stop_requested;

static void request_stop(int signal_number) {
    static double first_request;
    if (!stop_requested) {
        first_request = ew_clock_seconds();
        stop_requested = 1;
    } else if (ew_clock_seconds() - first_request > ECHO_SECONDS) {
        signal(signal_number, SIG_DFL);
        raise(signal_number);
    }
}

void start_progress(progress_display *display, search_run *run) {
    *display = (progress_display){.run = run,
                                  .terminal = isatty(STDERR_FILENO),
                                  .drawn_at = ew_clock_seconds(),
                                  .first_done = NAN};
    struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaddset(&action.sa_mask, SIGINT);
    sigaddset(&action.sa_mask, SIGTERM);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

void end_progress(progress_display *display) {
    if (display->drawn)
        fputs("\r\033[K", stderr);
    display->drawn = false;
}

static void draw_bar(const progress_display *display, double done, double now) {
    fputs(" [", stderr);
    for (int i = 0; i < BAR_WIDTH; i++)
        fputc(i < done * BAR_WIDTH ? '#' : '.', stderr);
    fprintf(stderr, "] %3.0f%%", 100 * done);
    if (done <= display->first_done)
        return;
    double left = ceil((1 - done) * (now - display->first_time) / (done - display->first_done));
    if (left < 100)
        fprintf(stderr, ", %.0f s left", left);
    else if (left < 100 * 60)
        fprintf(stderr, ", %.0f min left", left / 60);
    else
        fprintf(stderr, ", %.1f h left", left / 3600);
}

static void draw(progress_display *display, const ew_progress *progress, double now) {
    static const char *const stages[] = {"Preparing", "Searching", "Validating"};
    end_progress(display);
    fputs(stop_requested ? "Stopping with the best so far; Ctrl-C again quits"
                         : stages[progress->stage],
          stderr);
    if (!isnan(progress->done) && !stop_requested)
        draw_bar(display, progress->done, now);
    if (!stop_requested)
        fputs(display->note, stderr);
    if (!display->terminal)
        fputc('\n', stderr);
    display->drawn = display->terminal;
    display->drawn_at = now;
}

bool show_progress(progress_display *display, const ew_progress *progress) {
    double now = ew_clock_seconds();
    const char *text = progress->warning;
    uint64_t warning = text ? ew_hash(1, text, strlen(text)) : display->warning;
    if (warning != display->warning) {
        end_progress(display);
        fprintf(stderr, "evowatt: warning: %s. The search goes on.\n", text);
        display->warning = warning;
    }
    report_failed_workers(display->run, display->drawn ? "\r\033[K" : "");
    if (isnan(display->first_done)) {
        display->first_done = progress->done;
        display->first_time = now;
    }
    if (!display->run->quiet &&
        now - display->drawn_at >= (display->terminal ? TERMINAL_SECONDS : LOG_SECONDS))
        draw(display, progress, now);
    return !stop_requested;
}
