/* Models of time and power, and the choice of a setting. ew_model_fit fits measured samples, and
 * ew_plans_make chooses for each task. A knob is one thing that can be set, such as a clock or the
 * number of threads, and a setting has a value for each knob.
 *
 * Times are in seconds and powers in watts. A model never changes once it is made, so any threads
 * may read it at once. experiments.h reads and writes files of samples. */
#ifndef EVOWATT_PLAN_H
#define EVOWATT_PLAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "evowatt/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Mei's model of one task on a GPU ---- */

/* With the voltage V and the clocks fc and fm all 1 at the default,
 *   time = d_s (delta / fc + (1 - delta) / fm) + t0_s,  power = p0_w + gamma_w fm + c_w V^2 fc. */
typedef struct ew_mei_task {
    double p0_w, gamma_w, c_w, d_s, delta, t0_s;
} ew_mei_task;

/* The core runs at the highest stable clock of its voltage, which is at least 0.5. */
typedef struct ew_mei_interval {
    double least_voltage, most_voltage, least_mem, most_mem;
} ew_mei_interval;

#define EW_MEI_WIDE ((ew_mei_interval){0.5, 1.2, 0.5, 1.2})
/* A data-centre card runs at about its top by default, and has one clock for its memory. */
#define EW_MEI_REAL ((ew_mei_interval){0.8, 1, 1, 1})
#define EW_MEI_NARROW ((ew_mei_interval){0.8, 1.2, 0.8, 1.2})

typedef struct ew_mei_point {
    double voltage, core, mem, seconds, watts;
} ew_mei_point;

/* The least voltage at which a core clock is stable. */
EW_API double ew_mei_voltage(double core);
EW_API ew_mei_point ew_mei_at(const ew_mei_task *task, double voltage, double mem);

/* The point of least energy among those that take at most `budget` seconds, which may be INFINITY.
 * Its seconds never exceed the budget, even by rounding. If no point is that fast, this gives the
 * fastest and returns false. */
EW_API bool ew_mei_best(const ew_mei_task *task, ew_mei_interval interval, double budget,
                        ew_mei_point *best);

/* ---- Samples ---- */

typedef enum ew_knob {
    EW_KNOB_CORE_MHZ, /* a GPU's; beside threads alone, it is taken for the CPU's */
    EW_KNOB_MEM_MHZ,
    EW_KNOB_POWER_LIMIT_W,
    EW_KNOB_CPU_MHZ,
    EW_KNOB_THREADS,
    EW_KNOB_GPU_SHARE, /* of the work, from 0 to 1; the CPU does the rest */
    EW_KNOBS
} ew_knob;

/* The name of its column, such as "core_mhz". */
EW_API const char *ew_knob_name(ew_knob knob);

enum { EW_MOST_PARAMETERS = 16 };

/* A knob of the program's own, such as a batch size. Only ew_tune chooses these; models ignore
 * them. */
typedef struct ew_parameter {
    const char *name;
    const char *const *values; /* numbers or words; the first is the default */
    size_t count;
    EW_RESERVED(2);
} ew_parameter;

/* A knob that is not in use is 0. */
typedef struct ew_setting {
    double knobs[EW_KNOBS];
    uint16_t picks[EW_MOST_PARAMETERS]; /* for each parameter, the place of its value */
    EW_RESERVED(2);
} ew_setting;

enum { EW_SETTING_TEXT = 256 };
/* Writes the knobs in use, as in "core_mhz 1380, threads 4". Returns `text`. */
EW_API const char *ew_setting_text(const bool uses[EW_KNOBS], ew_setting setting,
                                   char text[EW_SETTING_TEXT]);

enum { EW_MOST_TASKS = 10000, EW_MOST_SETTINGS = 4096 /* different ones, of a task */ };

typedef struct ew_sample {
    size_t task;
    ew_setting setting;
    double seconds, watts;
    EW_RESERVED(2);
} ew_sample;

/* Fails with the cause if the time, the power or a knob in use is out of range. */
EW_API ew_status ew_sample_check(const bool uses[EW_KNOBS], const ew_sample *sample,
                                 ew_error *error);

/* Runs of some tasks on one machine. A setting may be sampled several times. */
typedef struct ew_samples {
    bool uses[16];  /* by ew_knob, with room for more */
    bool estimated; /* the watts come from no sensor */
    const char *const *tasks;
    size_t task_count;
    const ew_sample *rows;
    size_t count;
    /* The clocks that are 1 in Mei's model; 0 for the highest that was sampled. */
    double default_core_mhz, default_mem_mhz;
    const ew_parameter *parameters;
    size_t parameter_count;
    EW_RESERVED(6);
} ew_samples;

/* As ew_setting_text, with the parameters too. */
EW_API const char *ew_samples_setting_text(const ew_samples *samples, ew_setting setting,
                                           char text[EW_SETTING_TEXT]);

/* Picks the few of a grid's settings that a fit needs most, such as the corners and the centre.
 * `picked` has room for `count` places in the grid. Returns how many it picked. */
EW_API size_t ew_settings_to_sample(const ew_setting *grid, size_t count, size_t *picked);

/* ---- Models ---- */

typedef struct ew_model ew_model;

typedef enum ew_form {
    EW_FORM_SHAPED, /* terms that follow the hardware; the default */
    EW_FORM_LINEAR, /* plain regression on the knobs */
    EW_FORM_MEI,    /* needs a core clock that varies, and no knob but that and the memory clock */
    EW_FORMS
} ew_form;

EW_API const char *ew_form_name(ew_form form);

/* Fits a model to the samples, which it copies. A task with too few for a fit is kept; see
 * ew_model_check. */
EW_API ew_status ew_model_fit(const ew_samples *samples, ew_form form, ew_model **model,
                              ew_error *error);
EW_API void ew_model_free(ew_model *model);
EW_API ew_status ew_model_save(const ew_model *model, const char *path, ew_error *error);
EW_API ew_status ew_model_load(const char *path, ew_model **model, ew_error *error);

/* These live as long as the model. The rows are in order of task. */
EW_API const ew_samples *ew_model_samples(const ew_model *model);
EW_API ew_form ew_model_form(const ew_model *model);
EW_API bool ew_model_find_task(const ew_model *model, const char *name, size_t *task);

/* False unless the task's samples suit Mei's model, whichever form the model has. */
EW_API bool ew_model_mei(const ew_model *model, size_t task, ew_mei_task *mei);

enum { EW_MOST_TERMS = 12, EW_TERM_NAME = 48 };

/* With a split, a term of the time belongs to the master or to one of the two workers. */
typedef enum ew_side { EW_SIDE_BOTH, EW_SIDE_CPU, EW_SIDE_GPU, EW_SIDES } ew_side;

/* value^norm is the sum of (coefficient * term)^norm, over the terms whose coefficient is not 0. Of
 * the CPU's terms and the GPU's, only the side with the greater sum counts. */
typedef struct ew_equation {
    double norm;
    size_t count;
    struct {
        char name[EW_TERM_NAME]; /* such as "core^-1 threads^-1", with each knob over its scale */
        ew_side side;
        double coefficient;
    } terms[EW_MOST_TERMS];
} ew_equation;

enum { EW_EQUATION_TEXT = 1024 };
/* Writes it as in "0.2 + 1.5 core^-1". Returns `text`. */
EW_API const char *ew_equation_text(const ew_equation *equation, char text[EW_EQUATION_TEXT]);

typedef struct ew_task_report {
    size_t samples, settings;
    size_t lenders; /* better sampled tasks, whose shapes correct this one's predictions */
    bool fitted;    /* if false, the samples are too few and the equations mean nothing */
    ew_setting least, most, scales;
    ew_equation time, power;
    EW_RESERVED(4);
} ew_task_report;

EW_API ew_task_report ew_model_report(const ew_model *model, size_t task);

/* Mean relative errors. */
typedef struct ew_fit_error {
    double time, power;
} ew_fit_error;

/* Predicts each sampled setting from a fit that lacks it, in up to ten folds. The errors are NaN
 * if the form does not suit the task. */
EW_API ew_status ew_model_cross_validate(const ew_model *model, size_t task, ew_form form,
                                         ew_fit_error *mean, ew_error *error);

/* ---- Plans ---- */

typedef struct ew_prediction {
    ew_setting setting;
    double seconds, watts;
    bool sampled;  /* the figures are the means of this very setting's samples */
    bool outside;  /* a knob lies outside the task's sampled range */
    bool on_front; /* ew_plan_choose sets this and the next */
    double cost;
    EW_RESERVED(2);
} ew_prediction;

/* Lists, in rising order, every mix of the values at which the task's knobs were sampled; a knob
 * with few values also gets its range cut into `steps`, which may be 0. With too few samples for a
 * fit, it lists only those. `grid` has room for EW_MOST_SETTINGS. Returns the count. */
EW_API size_t ew_model_grid(const ew_model *model, size_t task, size_t steps, ew_setting *grid);

/* Fails, with what to sample next, if the setting could only be guessed at. A NULL setting asks
 * whether the task has samples enough for a fit. */
EW_API ew_status ew_model_check(const ew_model *model, size_t task, const ew_setting *setting,
                                ew_error *error);
/* The figures are NaN where ew_model_check fails. */
EW_API ew_prediction ew_model_predict(const ew_model *model, size_t task, ew_setting setting);

/* The cost is (1 - W) T / T0 + W E / E0, with T0 and E0 those of the fastest setting. */
typedef struct ew_goal {
    double energy_weight;
    double max_slowdown; /* 0.1 allows 10% over T0; INFINITY for no limit */
    double deadline;     /* seconds; INFINITY for none */
    EW_RESERVED(8);
} ew_goal;

typedef struct ew_choice {
    size_t chosen, fastest;
    bool in_time; /* if false, nothing meets the deadline, and the fastest is chosen */
} ew_choice;

/* Chooses among at least one prediction. If the watts are `estimated`, the clocks and the power
 * limit stay those of the fastest setting. */
EW_API ew_status ew_plan_choose(ew_prediction *predictions, size_t count, ew_goal goal,
                                bool estimated, ew_choice *choice, ew_error *error);

/* ---- A plan for each task of a model ---- */

/* Mei's point of least energy within the goal's limits, in one interval of voltage and clocks. */
typedef struct ew_mei_optimum {
    const char *interval; /* "sampled", "narrow" or "wide" */
    ew_mei_point point;
    double core_mhz, mem_mhz;
    double saving; /* as a share of the energy at the default clocks */
    bool in_time, outside;
    EW_RESERVED(4);
} ew_mei_optimum;

typedef struct ew_task_plan {
    size_t task; /* in the model */
    ew_prediction *predictions;
    size_t count;
    ew_choice choice;
    double slowdown, saving; /* of the choice, as shares of the fastest one's time and energy */
    ew_fit_error *errors;    /* cross-validated, by ew_form */
    ew_mei_optimum *optima;  /* none if Mei's model does not suit, or the power is estimated */
    size_t optimum_count;
    EW_RESERVED(8);
} ew_task_plan;

/* Only the library allocates this, so it may gain members. */
typedef struct ew_plans {
    const ew_model *model; /* borrowed */
    ew_goal goal;
    ew_task_plan *tasks;
    size_t count;
    EW_RESERVED(8);
} ew_plans;

/* Predicts each candidate and chooses for each task. Only the candidates' tasks and settings are
 * read; if they name no task, each of the model's gets them all. NULL or no rows stands for a grid
 * over the sampled range. After a failure, `plans` is NULL. */
EW_API ew_status ew_plans_make(const ew_model *model, const ew_samples *candidates, ew_goal goal,
                               ew_plans **plans, ew_error *error);
/* Accepts NULL. */
EW_API void ew_plans_free(ew_plans *plans);

/* ---- What a search that plans itself reports; see planning.h ---- */

enum { EW_MOST_PLANNED = 64 };

/* What a plan asks of one worker. */
typedef struct ew_duty {
    bool rests;         /* it evaluates nothing; the CPU still generates the candidates */
    double share;       /* of the evaluations, as predicted */
    ew_setting setting; /* its threads, and the clocks that the plan may move */
} ew_duty;

typedef struct ew_expense {
    double seconds, joules;
} ew_expense;

typedef struct ew_plan_account {
    bool estimated;  /* some of the joules below come from no sensor */
    bool remembered; /* an earlier run's model was the starting point */
    size_t trials, replans;
    double calibration_seconds; /* in which the search went on, at settings under trial */
    double saving, slowdown;    /* the last plan's, as predicted against the fastest plan */
    /* The periods that ran under a plan: their evaluations, what the plan in force had predicted
     * for that many, and what they took. */
    double evaluations;
    ew_expense predicted, actual;
    EW_RESERVED(8);
} ew_plan_account;

#ifdef __cplusplus
}
#endif
#endif
