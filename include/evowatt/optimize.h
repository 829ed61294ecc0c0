/* Minimises functions of real and whole numbers within a box. The result depends only on the
 * problem and the options: not on threads or devices, on how the function is supplied, or on where
 * the run was paused.
 *
 * There are four ways to supply a C function:
 * - one point at a time: ew_optimize with ew_optimize_problem.function;
 * - a batch at a time: ew_optimize with ew_optimize_problem.batch;
 * - some generations at a time: ew_optimizer_new, ew_optimizer_run and ew_optimizer_result;
 * - in your own loop: ew_optimizer_ask and ew_optimizer_tell. */
#ifndef EVOWATT_OPTIMIZE_H
#define EVOWATT_OPTIMIZE_H

#include "evowatt/mapping.h"
#include "evowatt/objective.h"
#include "evowatt/runtime.h"
#include "evowatt/search.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    EW_MOST_VARIABLES = 1000000,
    EW_MOST_OBJECTIVES = 32,
    EW_MOST_CONSTRAINTS = 1000,
    EW_MOST_CATEGORIES = 65536,
    EW_MOST_ISLANDS = 65536
};

#define EW_USUAL_TOLERANCE 1e-6

/* A point's outputs are its objectives and then its constraints, which are met at 0 or below,
 * or for equalities near 0. A point fails, and is worse than any other, if an output is NaN or an
 * objective is infinite. Outputs are NaN until they are written. */
typedef void ew_point_function(const double *point, double *outputs, void *user);
/* For `count` rows of each. Return false to stop the search with the best so far. */
typedef bool ew_batch_function(const double *points, size_t count, double *outputs, void *user);

/* Start from all zero. */
typedef struct ew_variable {
    const char *name; /* of all variables, or of none */
    bool log;         /* it is searched on a log scale; its bounds must lie above 0 */
    /* With any, the variable is the number of one of these, from 0, whatever its bounds say. A
     * command gets the word instead. */
    uint32_t category_count;
    const char *const *categories;
    EW_RESERVED(4);
} ew_variable;

/* Start from all zero. Arrays and texts are copied; `objective` and `user` must outlive the run. */
typedef struct ew_optimize_problem {
    uint32_t variables, objectives, constraints; /* 0 objectives means 1 */
    const double *lower, *upper;                 /* one a variable; they may be equal */
    const bool *integer;                         /* NULL, or one a variable */

    /* The function: one of these four, or none for ask and tell. */
    ew_objective *objective;     /* it gives the three counts, and its box unless one is set */
    ew_point_function *function; /* called on the caller's thread, unless `thread_safe` */
    ew_batch_function *batch;    /* called on the caller's thread */
    const char *command;         /* for /bin/sh; a copy runs for each thread of the runtime */

    void *user;
    bool thread_safe;
    const char *name; /* optional: a checkpoint made under another name is refused */

    uint32_t equalities;          /* how many of the constraints, the last ones, are equalities */
    double tolerance;             /* how near 0 those must come; 0 for EW_USUAL_TOLERANCE */
    const ew_variable *described; /* NULL, or one a variable */
    bool noisy; /* the same point may give other values, so it is evaluated anew */
    EW_RESERVED(12);
} ew_optimize_problem;

typedef enum ew_topology { EW_TOPOLOGY_RING, EW_TOPOLOGY_TORUS, EW_TOPOLOGY_FULL } ew_topology;

/* Start from ew_optimize_defaults. A 0 in a count leaves the choice to the library. */
typedef struct ew_optimize_options {
    const char *algorithm; /* NULL or "auto": "portfolio", or "nsga2" for several objectives */
    uint64_t seed;
    uint32_t population; /* of each island; a generation is this many evaluations an island */
    uint32_t islands;
    ew_topology topology;
    uint32_t migration_interval; /* in generations */
    uint32_t migrants;           /* that an island takes in each time */
    const double *starts;        /* `start_count` rows; they are evaluated first */
    size_t start_count;
    const double *reference; /* NULL, or one an objective: the hypervolume's reference point */

    /* The first limit reached ends the search. Without any of the first four, the problem's size
     * sets `evaluations`. When a run is resumed, `generations` and `seconds` may change, and
     * `evaluations` may rise. */
    uint64_t evaluations; /* of all islands together */
    uint64_t generations; /* repeats a run that the clock stopped */
    double seconds;       /* counting those before a resume */
    uint32_t stall;       /* generations without a gain */
    double target;        /* a value that is low enough; NaN for none */

    /* Of a command. A time-out of 0 allows an hour for the first answer, and then 100 times the
     * longest wait so far, but at least 30 seconds. */
    double timeout; /* seconds */
    uint32_t retries;

    const char *mapping;    /* NULL, or the one mapping that devices are to use */
    const char *checkpoint; /* NULL, or the file that holds the run's state */
    double checkpoint_seconds;
    bool resume; /* continue from `checkpoint`, which must exist */

    ew_progress_callback *progress;
    void *user;
    const char *resume_from; /* NULL, or a saved file to continue from in place of `checkpoint` */
    EW_RESERVED(15);
} ew_optimize_options;

EW_API ew_optimize_options ew_optimize_defaults(void);

/* From index 0; NULL after the last. */
EW_API const char *ew_algorithm_name(size_t index);
EW_API const char *ew_topology_name(ew_topology topology);

typedef struct ew_solution {
    const double *x, *f; /* one a variable, and one an objective */
    double violation;    /* the sum of what the constraints are missed by */
    EW_RESERVED(2);
} ew_solution;

typedef struct ew_milestone {
    uint64_t evaluations;
    /* The best feasible value. With several objectives, a hypervolume whose reference point lies
     * beyond the search's first feasible points. NaN while no point is feasible. */
    double value;
} ew_milestone;

/* What happened to the copies of the objective's command in this process. Unlike the rest, this may
 * differ between runs. */
typedef struct ew_command_report {
    uint64_t processes, crashes, timeouts, bad_answers;
    uint64_t lost_points; /* that failed on every try */
    double busy;          /* the share of the time for which its copies worked; 0 if unknown */
    uint32_t suggested_population; /* that would keep them busier, or 0 */
    EW_RESERVED(2);
} ew_command_report;

/* Of a noisy function's best value, which is an average. All zero if no noise was found. */
typedef struct ew_noise_report {
    uint32_t repeats; /* the fresh evaluations that were averaged */
    double deviation; /* their standard deviation */
    EW_RESERVED(2);
} ew_noise_report;

typedef struct ew_optimum {
    uint32_t variables, objectives, constraints;
    /* The best point, or the front by rising first objective. If no point met the constraints,
     * the one that came nearest. */
    const ew_solution *solutions;
    size_t count;
    bool feasible;

    /* NaN with one objective. Unless it was given, the reference lies a tenth of the front's span
     * beyond its worst values. A large front of four or more objectives gets an estimate. */
    double hypervolume;
    bool hypervolume_is_exact;
    const double *reference;

    bool finished; /* false if `stop` only says why the search paused */
    ew_stop stop;
    uint64_t evaluations, generations;
    const ew_milestone *history;
    size_t history_count;
    ew_optimize_options options; /* with the library's choices; `algorithm` is its one pointer */
    ew_command_report command;
    ew_noise_report noise;
    const ew_variable *described; /* as in the problem */
    EW_RESERVED(11);
} ew_optimum;

/* Runs a whole search. It fails if every point failed. Free the result with ew_optimum_free. */
EW_API ew_status ew_optimize(ew_runtime *runtime, const ew_optimize_problem *problem,
                             const ew_optimize_options *options, ew_optimum **optimum,
                             ew_error *error);
EW_API void ew_optimum_free(ew_optimum *optimum);

/* A search that the caller drives, from one thread at a time. */
typedef struct ew_optimizer ew_optimizer;

/* The runtime must outlive it, and may be NULL for a problem without a function. */
EW_API ew_status ew_optimizer_new(ew_runtime *runtime, const ew_optimize_problem *problem,
                                  const ew_optimize_options *options, ew_optimizer **optimizer,
                                  ew_error *error);
EW_API void ew_optimizer_free(ew_optimizer *optimizer);

/* Evaluates up to `generations` more with the problem's function; UINT64_MAX for all. */
EW_API ew_status ew_optimizer_run(ew_optimizer *optimizer, uint64_t generations, ew_error *error);

/* Gives `count` rows to evaluate, or 0 when the search has stopped. They stay valid, and asking
 * again gives the same ones, until ew_optimizer_tell has their outputs. A point that has been told
 * is not given again. */
EW_API ew_status ew_optimizer_ask(ew_optimizer *optimizer, const double **points, size_t *count,
                                  ew_error *error);
/* Takes a row of outputs for each point that ew_optimizer_ask gave. */
EW_API ew_status ew_optimizer_tell(ew_optimizer *optimizer, const double *outputs, size_t count,
                                   ew_error *error);

/* Whether a limit, the progress callback or the batch function has stopped it. */
EW_API bool ew_optimizer_has_stopped(const ew_optimizer *optimizer);
/* The best value at the last report of progress. The progress callback may call this. */
EW_API ew_milestone ew_optimizer_standing(const ew_optimizer *optimizer);

/* Gives the result so far, and does not change the search. It fails between an ask and its tell. */
EW_API ew_status ew_optimizer_result(ew_optimizer *optimizer, ew_optimum **optimum,
                                     ew_error *error);
/* Writes a checkpoint, and does not change the search. A search that was saved between an ask and
 * its tell asks for the same points again when it is resumed. */
EW_API ew_status ew_optimizer_save(ew_optimizer *optimizer, const char *path, ew_error *error);

/* Start from all zero. The pointers are valid until the search goes on. */
typedef struct ew_evaluation {
    uint64_t number; /* from 1 */
    const double *x, *outputs;
    uint64_t cursor;
    EW_RESERVED(2);
} ew_evaluation;

/* Moves to the next evaluation that the search still remembers, in the order of issue, or returns
 * false. Of an ew_objective it may remember none. */
EW_API bool ew_optimizer_evaluation(const ew_optimizer *optimizer, ew_evaluation *evaluation);

/* For an ew_objective: how the work so far was mapped. It times a sequential run, for a moment. */
EW_API ew_status ew_optimizer_explain(ew_optimizer *optimizer, ew_mapping_report **report,
                                      ew_error *error);

/* Only evaluates `count` rows, which need not lie in any box. Of the options it uses those of a
 * command, `mapping` and the progress callback. `report` may be NULL. */
EW_API ew_status ew_optimize_evaluate(ew_runtime *runtime, const ew_optimize_problem *problem,
                                      const ew_optimize_options *options, const double *points,
                                      size_t count, double *outputs, ew_command_report *report,
                                      ew_error *error);

/* The volume that `count` rows of 2 or more objectives dominate up to the reference; NaN without
 * memory. `exact` may be NULL. */
EW_API double ew_hypervolume(const double *points, size_t count, size_t objectives,
                             const double *reference, bool *exact);

#ifdef __cplusplus
}
#endif
#endif
