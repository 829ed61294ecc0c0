/* Runs other programs under a meter, and passes signals on to them. */
#ifndef EW_CLI_ENERGY_RUNNER_H
#define EW_CLI_ENERGY_RUNNER_H

#include "base/external/process.h"
#include "evowatt/meter.h"

/* While it is open, a signal that would end this program is held for it to deal with. */
typedef struct runner {
    ew_meter *meter;
    ew_held_signals signals; /* the caller releases them */
    off_t input_start; /* where standard input is rewound to for each run; -1 if it cannot be */
    bool repeating, has_run;
    bool input_open; /* standard input is a pipe that was empty at the start, and not closed */
} runner;

/* Takes a stopped meter. With `repeating`, it refuses piped input, which only one run could read.
 * Where that input comes late, or through an argument, run_program does.
 */
ew_status open_runner(runner *made, ew_meter *meter, bool repeating, ew_error *error);

/* A program that fails is no failure here. One that cannot start is EW_BAD_INPUT, and a signal that
 * came before it could is EW_INTERRUPTED. The meter keeps this run's trace. */
ew_status run_program(runner *open, const ew_process *wanted, ew_process_exit *outcome,
                      ew_energy *energy, ew_error *error);

/* Ends this process as the program ended, by its signal or with its status. */
_Noreturn void exit_like(int exit_status, int signal_number);

#endif
