/* Runs other programs under a meter, and passes signals on to them. */
#ifndef EW_CLI_ENERGY_RUNNER_H
#define EW_CLI_ENERGY_RUNNER_H

#include <sched.h>
#include <signal.h>
#include <sys/types.h>

#include "evowatt/meter.h"

/* While it is open, a signal that would end this program is held for it to deal with. */
typedef struct runner {
    ew_meter *meter;
    sigset_t held, before;
    off_t input_start; /* where standard input is rewound to for each run; -1 if it cannot be */
    bool repeating, has_run;
    bool input_open; /* standard input is a pipe that was empty at the start, and not closed */
    int stop_signal; /* the last that asked this program to end; else 0 */
} runner;

/* Zero, but for the arguments, runs the program as a shell would. */
typedef struct program {
    char *const *arguments;   /* ends with NULL; the first is sought on PATH */
    char *const *environment; /* more NAME=VALUE, ending with NULL */
    const cpu_set_t *cpus;    /* the only ones that it may use */
    int streams[3];           /* descriptors that replace its standard streams, where not 0 */
    const char *folder;       /* to run in */
    /* For a shell's line that needs no terminal: signals reach all its processes. */
    bool own_group;
    double timeout; /* seconds after which it is killed */
} program;

typedef struct program_outcome {
    ew_energy energy;
    int exit_status; /* 128 and the signal, if one ended it; 126 or 127 if it could not start */
    int signal;
    bool timed_out;
    uint64_t peak_bytes; /* of its largest process */
} program_outcome;

/* Takes a stopped meter. With `repeating`, it refuses piped input, which only one run could read.
 * Where that input comes late, or through an argument, run_program does.
 */
ew_status open_runner(runner *made, ew_meter *meter, bool repeating, ew_error *error);
/* Lets signals through again. One that arrived after the last run takes effect here. */
void close_runner(runner *open);

/* A program that fails is no failure here. One that cannot start is EW_BAD_INPUT, and a signal that
 * came before it could is EW_INTERRUPTED. The meter keeps this run's trace. */
ew_status run_program(runner *open, const program *wanted, program_outcome *outcome,
                      ew_error *error);

/* Ends this process as the program ended, by its signal or with its status. */
_Noreturn void exit_like(int exit_status, int signal_number);

#endif
