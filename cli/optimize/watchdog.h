/* Ends the process when a source file's function does not return, which nothing else can stop. */
#ifndef EW_CLI_OPTIMIZE_WATCHDOG_H
#define EW_CLI_OPTIMIZE_WATCHDOG_H

/* Start from zero. */
typedef struct watchdog {
    double first, last; /* when it was wound */
    double longest;     /* between two windings */
} watchdog;

/* Until the next call, allows the rest of the run's time limit and time for one slow generation. A
 * limit of 0 allows any time. */
void wind_watchdog(watchdog *watch, double limit);

#endif
