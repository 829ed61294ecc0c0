#include "energy/model/terms.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    CORE = EW_KNOB_CORE_MHZ,
    MEM = EW_KNOB_MEM_MHZ,
    LIMIT = EW_KNOB_POWER_LIMIT_W,
    CPU = EW_KNOB_CPU_MHZ,
    THREADS = EW_KNOB_THREADS,
    SHARE = EW_KNOB_GPU_SHARE
};

#define TERM(...)                                                                                  \
    {                                                                                              \
        .powers = { __VA_ARGS__ }                                                                  \
    }
#define STEEP(variable, ...)                                                                       \
    { .powers = {__VA_ARGS__}, .steep = 1 + (variable) }
#define ON_CPU(...)                                                                                \
    { .powers = {[EW_CPU_SHARE] = 1, __VA_ARGS__}, .side = EW_SIDE_CPU }
#define ON_GPU(...)                                                                                \
    { .powers = {__VA_ARGS__}, .side = EW_SIDE_GPU }

/* The slowest of the core, the memory and the power limit tends to set a GPU's time. */
static const ew_power_product GPU_TIME[] = {TERM(0), TERM([CORE] = -1), TERM([MEM] = -1),
                                            STEEP(LIMIT, [LIMIT] = -1)};
/* The voltage is flat at low clocks and then climbs, which a steep power follows. */
static const ew_power_product GPU_POWER[] = {TERM(0),
                                             TERM([CORE] = 1),
                                             STEEP(CORE, [CORE] = 1),
                                             TERM([MEM] = 1),
                                             TERM([LIMIT] = 1),
                                             TERM([EW_SPEED] = 1),
                                             STEEP(CORE, [CORE] = 1, [EW_SPEED] = 1)};
/* With a negative norm: the lesser of the task's own power and the limit. */
static const ew_power_product LIMITED_POWER[] = {TERM(0), TERM([LIMIT] = 1)};

/* Amdahl's law, a part that waits for memory, and contention, which sets in late. */
static const ew_power_product CPU_TIME[] = {TERM(0), TERM([CPU] = -1), TERM([THREADS] = -1),
                                            TERM([CPU] = -1, [THREADS] = -1), TERM([THREADS] = 4)};
static const ew_power_product CPU_POWER[] = {TERM(0),
                                             TERM([CPU] = 2),
                                             TERM([CPU] = 1, [THREADS] = 1),
                                             TERM([CPU] = 3, [THREADS] = 1),
                                             TERM([EW_SPEED] = 1),
                                             TERM([CPU] = 2, [EW_SPEED] = 1)};

/* The master's serial time, and then the slower of the two workers. */
static const ew_power_product SPLIT_TIME[] = {
    TERM(0),
    TERM([CPU] = -1),
    ON_CPU([THREADS] = 0),
    ON_CPU([THREADS] = -1),
    ON_CPU([CPU] = -1, [THREADS] = -1),
    ON_GPU([EW_GPU_USED] = 1),
    ON_GPU([SHARE] = 1),
    ON_GPU([SHARE] = 1, [CORE] = -1),
    ON_GPU([SHARE] = 1, [MEM] = -1),
    {.powers = {[SHARE] = 1, [LIMIT] = -1}, .steep = 1 + LIMIT, .side = EW_SIDE_GPU}};
static const ew_power_product SPLIT_POWER[] = {TERM(0),
                                               TERM([CPU] = 2),
                                               TERM([EW_CPU_BUSY] = 1),
                                               TERM([EW_CPU_BUSY] = 1, [CPU] = 1, [THREADS] = 1),
                                               TERM([EW_CPU_BUSY] = 1, [CPU] = 3, [THREADS] = 1),
                                               TERM([EW_GPU_BUSY] = 1),
                                               TERM([EW_GPU_BUSY] = 1, [CORE] = 1),
                                               STEEP(CORE, [EW_GPU_BUSY] = 1, [CORE] = 1),
                                               TERM([EW_GPU_BUSY] = 1, [MEM] = 1),
                                               TERM([EW_GPU_BUSY] = 1, [LIMIT] = 1)};

static const ew_power_product MEI_TIME[] = {TERM(0), TERM([CORE] = -1), TERM([MEM] = -1)};
static const ew_power_product MEI_POWER[] = {TERM(0), TERM([MEM] = 1),
                                             TERM([CORE] = 1, [EW_VOLTAGE] = 2)};

static const double ONE[] = {1, 0};
static const double NORMS[] = {1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 12, 16, 24, 0};
static const double FEW_NORMS[] = {1, 1.5, 2, 3, 4, 6, 0};
static const double NEGATIVE_NORMS[] = {-1, -1.5, -2, -2.5, -3, -4, -5, -6, -8, -12, -16, -24, 0};
static const double LIMIT_POWERS[] = {0.35, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 4, 6, 0};
static const double CLOCK_POWERS[] = {2, 3, 4, 5, 7, 9, 12, 0};
#define FIXED ((ew_prior){ONE, 1, 0})
#define LIMIT_STEEPNESS ((ew_prior){LIMIT_POWERS, 1, 0.015})
#define CLOCK_STEEPNESS ((ew_prior){CLOCK_POWERS, 7, 0.03})

/* A table with a core clock and threads, and nothing else of a GPU's, is a CPU's. */
static bool core_is_cpu(const ew_knob_layout *layout) {
    const bool *uses = layout->uses;
    return uses[CORE] && uses[THREADS] && !uses[CPU] && !uses[MEM] && !uses[SHARE];
}

bool ew_knob_layout_suits_mei(const ew_knob_layout *layout) {
    const bool *varies = layout->varies;
    return varies[CORE] && !core_is_cpu(layout) && !varies[LIMIT] && !varies[CPU] &&
           !varies[THREADS] && !varies[SHARE];
}

/* A knob that does not vary drops out, and so does a term that is then another's twin. */
static void add_terms(ew_term_sum *formula, const ew_knob_layout *layout,
                      const ew_power_product *terms, size_t count) {
    for (const ew_power_product *given = terms; given < terms + count; given++) {
        ew_power_product term = *given;
        if (core_is_cpu(layout) && term.powers[CPU])
            term.powers[CORE] = term.powers[CPU];
        for (int knob = 0; knob < EW_KNOBS; knob++)
            if (!layout->varies[knob])
                term.powers[knob] = 0;
        if (term.steep && !term.powers[term.steep - 1])
            term.steep = 0;
        bool is_new = true;
        for (const ew_power_product *old = formula->terms; old < formula->terms + formula->count;
             old++)
            is_new &= old->steep != term.steep ||
                      memcmp(old->powers, term.powers, sizeof term.powers) != 0;
        if (is_new)
            formula->terms[formula->count++] = term;
    }
}

#define ADD(formula, terms) add_terms((formula), layout, (terms), sizeof(terms) / sizeof *(terms))

static void add_shaped(const ew_knob_layout *layout, ew_term_sum *time, ew_term_sum *power) {
    const bool *varies = layout->varies;
    bool cpu_core = core_is_cpu(layout), core = varies[CORE] && !cpu_core;
    bool cpu = varies[CPU] || varies[THREADS] || (varies[CORE] && cpu_core);
    time->steepness = varies[LIMIT] ? LIMIT_STEEPNESS : FIXED;
    power->steepness = core ? CLOCK_STEEPNESS : FIXED;
    if (varies[SHARE]) {
        time->sided = true;
        ADD(time, SPLIT_TIME), ADD(power, SPLIT_POWER);
    } else if (cpu) {
        time->norm = (ew_prior){FEW_NORMS, 1, 0.2};
        ADD(time, CPU_TIME), ADD(power, CPU_POWER);
        ew_knob_layout gpu = *layout;
        gpu.varies[CORE] = core;
        layout = &gpu;
        ADD(time, GPU_TIME), ADD(power, GPU_POWER);
    } else if (core || varies[MEM]) {
        time->norm = varies[LIMIT] ? (ew_prior){FEW_NORMS, 3, 0.02} : (ew_prior){NORMS, 4, 0.002};
        ADD(time, GPU_TIME), ADD(power, GPU_POWER);
    } else {
        time->norm = (ew_prior){FEW_NORMS, 3, 0.1};
        power->norm = (ew_prior){NEGATIVE_NORMS, -4, 0.005};
        ADD(time, GPU_TIME), ADD(power, LIMITED_POWER);
    }
}

void ew_formulas_for(const ew_knob_layout *layout, ew_term_sum *time, ew_term_sum *power) {
    *time = *power =
        (ew_term_sum){.norm = FIXED, .steepness = FIXED, .plain = layout->form == EW_FORM_LINEAR};
    if (layout->form == EW_FORM_SHAPED) {
        add_shaped(layout, time, power);
    } else if (layout->form == EW_FORM_MEI) {
        ADD(time, MEI_TIME), ADD(power, MEI_POWER);
    } else {
        ew_power_product linear[1 + EW_KNOBS] = {0};
        for (int knob = 0; knob < EW_KNOBS; knob++)
            linear[1 + knob].powers[knob] = 1;
        ADD(time, linear), ADD(power, linear);
    }
}

void ew_variables_at(const ew_knob_layout *layout, const ew_setting *setting,
                     double variables[EW_VARIABLES]) {
    for (int i = 0; i < EW_VARIABLES; i++)
        variables[i] =
            i < EW_KNOBS && layout->varies[i] ? setting->knobs[i] / layout->scales.knobs[i] : 1;
    variables[EW_CPU_SHARE] = 1 - variables[SHARE];
    variables[EW_GPU_USED] = variables[SHARE] > 0;
    variables[EW_VOLTAGE] = ew_mei_voltage(variables[CORE]);
}

static double power_of(const ew_power_product *term, double steepness, int variable) {
    return term->powers[variable] * (term->steep == 1 + variable ? steepness : 1);
}

double ew_term_value(const ew_power_product *term, double steepness,
                     const double variables[EW_VARIABLES]) {
    double value = 1;
    for (int i = 0; i < EW_VARIABLES; i++) {
        if (!term->powers[i])
            continue;
        double power = power_of(term, steepness, i);
        value *= power == 1    ? variables[i]
                 : power == -1 ? 1 / variables[i]
                               : pow(variables[i], power);
    }
    return value;
}

void ew_term_name(const ew_power_product *term, double steepness, char name[EW_TERM_NAME]) {
    static const char *const names[EW_VARIABLES] = {
        "core",      "mem",      "limit",   "cpu",   "threads",  "gpu_share",
        "cpu_share", "gpu_used", "voltage", "speed", "cpu_busy", "gpu_busy"};
    snprintf(name, EW_TERM_NAME, "1");
    size_t length = 0;
    for (int i = 0; i < EW_VARIABLES; i++) {
        double power = power_of(term, steepness, i);
        if (power != 0)
            length += (size_t)snprintf(name + length, EW_TERM_NAME - length, "%s%s",
                                       length ? " " : "", names[i]);
        if (power != 0 && power != 1)
            length += (size_t)snprintf(name + length, EW_TERM_NAME - length, "^%g", power);
    }
}
