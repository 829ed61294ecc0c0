/* Tunes a program while it runs. The program marks its iterations; the tuner tries threads, clocks
 * or a power limit on them, keeps the best, and looks again when the work changes.
 *
 *     ew_autotuner_new(NULL, &tuner, &error);
 *     while (more) step(ew_autotuner_mark(tuner));
 *     ew_autotuner_free(tuner);
 */
#ifndef EVOWATT_AUTOTUNER_H
#define EVOWATT_AUTOTUNER_H

#include "evowatt/plan.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Start from ew_autotuner_defaults. */
typedef struct ew_autotuner_options {
    /* From 0, for the least time, to 1, for the least energy. NAN stands for 0.5, or for 1 with a
     * limit on the slowdown. */
    double energy_weight;
    double max_slowdown; /* 0.1 allows 10% over the fastest setting's time; INFINITY for no limit */
    int threads;         /* the most that the program can use; 0 for all that it may */
    bool keep_threads;   /* the program always uses that many */
    bool set_clocks;     /* allows changes to the whole machine, which are restored */
    char *const *restorer; /* as for ew_clocks_guard */
    EW_RESERVED(8);
} ew_autotuner_options;

EW_API ew_autotuner_options ew_autotuner_defaults(void);

/* One thread at a time may use it. In the child of a fork it changes and restores nothing. */
typedef struct ew_autotuner ew_autotuner;

/* `options` may be NULL. A clock that cannot be tuned is no failure; the report's note says why. */
EW_API ew_status ew_autotuner_new(const ew_autotuner_options *options, ew_autotuner **tuner,
                                  ew_error *error);
/* Restores the clocks. Accepts NULL. */
EW_API void ew_autotuner_free(ew_autotuner *tuner);

/* Call it at the start of each iteration, and run that on the number of threads that it returns.
 * Iterations should be alike in their work. */
EW_API int ew_autotuner_mark(ew_autotuner *tuner);

/* Ends the tuning and restores the clocks, as ew_autotuner_free does, and reports a failure. */
EW_API ew_status ew_autotuner_stop(ew_autotuner *tuner, ew_error *error);

typedef struct ew_autotuner_report {
    ew_setting setting; /* the best so far; a knob that is not tuned is 0 */
    uint64_t iterations;
    size_t trials;
    size_t searches;         /* 1, and one more for each change of the work */
    double saving, slowdown; /* predicted, as shares of the fastest setting's energy and time */
    bool estimated;          /* the energy comes from no sensor */
    /* NULL, or why a clock or a sensor went unused; it is valid until the next mark. */
    const char *note;
    EW_RESERVED(8);
} ew_autotuner_report;

/* The state of the tuning. It may be read at any time. */
EW_API ew_autotuner_report ew_autotuner_get_report(const ew_autotuner *tuner);

#ifdef __cplusplus
}
#endif
#endif
