/* Ends the process when a source file's function does not return, which nothing else can stop. */
#ifndef EW_CLI_OPTIMIZE_WATCHDOG_H
#define EW_CLI_OPTIMIZE_WATCHDOG_H

/* Allows the run's whole time limit, and a little more, until the next call. 0 allows any time. */
void wind_watchdog(double limit);

#endif
