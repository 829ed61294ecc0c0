#include "cli/optimize/watchdog.h"

#include <limits.h>
#include <math.h>
#include <signal.h>
#include <unistd.h>

enum { SPARE_SECONDS = 3 };

static void give_up(int signal_number) {
    static const char message[] =
        "evowatt: the function did not finish a generation within all of --time; look for an "
        "endless loop in it, or allow more time\n";
    (void)signal_number;
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    _exit(1);
}

void wind_watchdog(double limit) {
    signal(SIGALRM, give_up);
    alarm(limit > 0 ? (unsigned)fmin(ceil(limit) + SPARE_SECONDS, INT_MAX) : 0);
}
