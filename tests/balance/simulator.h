/* Simulated workers, on which a rule is compared with the best split of each iteration. */
#ifndef EW_TESTS_BALANCE_SIMULATOR_H
#define EW_TESTS_BALANCE_SIMULATOR_H

#include <stddef.h>
#include <stdint.h>

typedef enum speed_kind {
    DOUBLING,
    HALVING,
    ALIKE,
    SCATTERED,
    TWO_KINDS,
    ONE_GPU,
    SPEED_KINDS
} speed_kind;
typedef enum cost_kind {
    UNIFORM,
    RISING,
    HOT_SPOT,
    FALLING,
    QUADRATIC,
    STEP,
    WAVES,
    PLATEAU,
    ROUGH,
    COST_KINDS
} cost_kind;
typedef enum trouble_kind {
    NONE,
    LATENCIES,    /* of 0, 0.1, 0.3 and 0.6 ideal iterations, in turn */
    SLOWS,        /* the victim takes three times as long from halfway */
    HUGE_LATENCY, /* the victim's is three ideal iterations */
    QUICKENS,     /* the victim takes a third as long from halfway */
    RECOVERS,     /* the victim's huge latency ends after a fifth of the run */
    STALLS,       /* it begins halfway */
    FLIPS,        /* the victim is slow in every other fifth of the run */
    DRIFTS,       /* all speeds swing by 30%, out of step */
    SPIKES,       /* now and then some time is three times as long */
    WARMS_UP,     /* the victim's first time is ten times as long */
    BREATHES,     /* iterations differ in length, for all workers alike */
    CONVEX,       /* a time grows as the work to the power of 1.5 */
    CONCAVE,      /* or of 0.6 */
    WANDERS,      /* the costs shift by a tenth of the items during the run */
    TROUBLE_KINDS
} trouble_kind;

typedef enum rule_kind { BALANCER, AUTHORS, DAMPED, RULE_KINDS } rule_kind;

typedef struct scenario {
    const char *name;
    size_t items;
    int workers, iterations;
    speed_kind speeds;
    cost_kind costs;
    trouble_kind trouble;
    int victim;
    double noise; /* the deviation of a time's logarithm */
    uint64_t seed;
    double centre; /* of a hot spot or a step, from 0 to 1 */
} scenario;

typedef struct outcome {
    double time;   /* over that of the best splits, under the same noise */
    double moved;  /* items that changed their owner, over all items */
    double ending; /* as `time`, for the last tenth of the run */
    double mean_update_seconds, longest_update_seconds;
} outcome;

/* Four workers with speeds 1:2:4:8, and what each case must not exceed. */
typedef struct target {
    scenario scenario;
    double time, moved;
} target;
enum { TARGETS = 7 };
extern const target targets[TARGETS];

extern const char *const speed_names[], *const cost_names[], *const trouble_names[];

/* A member of a wide family: any speeds, costs, trouble and noise. */
scenario random_scenario(uint64_t seed, int workers);

/* Aborts if the rule's ranges ever fail to cover the items in order. */
outcome simulate(const scenario *setting, rule_kind rule);

#endif
