#include "cli/optimize/watchdog.h"

#include <limits.h>
#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"

enum { SPARE_SECONDS = 3 };

static void give_up(int signal_number) {
    static const char message[] =
        "evowatt: the function did not finish a generation within --time; look for an "
        "endless loop in it, or allow more time\n";
    (void)signal_number;
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    _exit(1);
}

void wind_watchdog(watchdog *watch, double limit) {
    double now = ew_clock_seconds();
    if (watch->first == 0)
        watch->first = watch->last = now;
    watch->longest = fmax(watch->longest, now - watch->last);
    watch->last = now;
    double allowed = fmax(0, watch->first + limit - now) + 2 * watch->longest;
    signal(SIGALRM, give_up);
    alarm(limit > 0 ? (unsigned)fmin(ceil(allowed) + SPARE_SECONDS, INT_MAX) : 0);
}
