/* Finds one device's best mapping while the search runs. It starts from the model's choice, and
 * times the promising ones on real generations. A device's speed drifts with its clocks and its
 * load, so each rival is timed right after the best, and only their ratio counts. It has no clock
 * or lock of its own. */
#ifndef EW_OPTIMIZE_MAPPING_TUNER_H
#define EW_OPTIMIZE_MAPPING_TUNER_H

#include "optimize/mapping/layout.h"

/* In place of a layout's index. */
enum { EW_TUNE_FREELY = -1, EW_TUNE_EXHAUSTIVELY = -2 };
enum { EW_MOST_TABLES = 64, EW_KEPT_TIMINGS = 21 };

/* The latest timings, and their median. */
typedef struct ew_tuner_timings {
    double values[EW_KEPT_TIMINGS], median;
    uint32_t count; /* ever taken */
} ew_tuner_timings;

typedef struct ew_candidate_layout {
    bool feasible, under_way;
    double predicted;        /* seconds for a generation of the table's workload */
    ew_tuner_timings ratios; /* to the best's time just before; unused for the best itself */
    double generations, outside_trials; /* that it has run: all, and those not as a rival */
} ew_candidate_layout;

/* The best mapping depends on how much a launch holds, so each size has a table. */
typedef struct ew_tuning_table {
    ew_algorithm_graph algorithm;
    int best;                 /* -1 if none is feasible */
    ew_tuner_timings seconds; /* of the best, for a generation */
    double yardstick;         /* the last of those */
    bool rival_is_next;
    ew_candidate_layout candidates[EW_LAYOUTS];
} ew_tuning_table;

typedef struct ew_mapping_tuner {
    char id[24];
    ew_device_graph device;
    int forced;
    bool built[EW_PLACEMENTS];
    double started;
    double lost, promised; /* seconds, by the trials that have ended and by those under way */
    int table_count;
    ew_tuning_table *tables[EW_MOST_TABLES];
} ew_mapping_tuner;

typedef struct ew_tuner_trial {
    int layout;
    uint32_t generations;
    bool is_rival; /* else it times the best, for the next rival */
} ew_tuner_trial;

/* The index of the table for the greatest of 1, 2, 3, 4, 6, 8, 12... islands or points that the
 * workload has; -1 without memory. */
int ew_tuner_table(ew_mapping_tuner *tuner, const ew_objective *objective,
                   ew_mapping_workload workload);

/* The same for just the workload's number. */
int ew_tuner_exact_table(ew_mapping_tuner *tuner, const ew_objective *objective,
                         ew_mapping_workload workload);

/* As ew_layout_is_feasible, for the programs that the device has. */
bool ew_tuner_allows(const ew_mapping_tuner *tuner, const ew_tuning_table *table, int layout,
                     ew_error *why_not);

/* The measured time, or else the prediction, scaled by how wrong it was for the best. */
double ew_tuner_estimate(const ew_tuning_table *table, int layout);

uint32_t ew_tuner_trials(const ew_tuning_table *table, int layout);

/* Whether a trial is worth its cost now. It may ask for more generations than the launch has left;
 * the caller then cuts it or drops it. */
bool ew_tuner_suggest(const ew_mapping_tuner *tuner, const ew_tuning_table *table, double now,
                      ew_tuner_trial *trial);
void ew_tuner_begin(ew_mapping_tuner *tuner, ew_tuning_table *table, ew_tuner_trial trial);
/* `seconds` is NaN if the trial turned out to be unsound. */
void ew_tuner_end(ew_mapping_tuner *tuner, ew_tuning_table *table, ew_tuner_trial trial,
                  double seconds);

/* Against having used each table's best from the start. */
double ew_tuner_seconds_lost(const ew_mapping_tuner *tuner);

void ew_tuner_free(ew_mapping_tuner *tuner);

#endif
