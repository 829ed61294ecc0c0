/* Finds one device's best mapping while the search runs. It starts from the model's choice, and
 * times the promising ones on real generations. It has no clock or lock of its own. */
#ifndef EW_OPTIMIZE_MAPPING_TUNER_H
#define EW_OPTIMIZE_MAPPING_TUNER_H

#include "optimize/mapping/layout.h"

/* In place of a layout's index. */
enum { EW_TUNE_FREELY = -1, EW_TUNE_EXHAUSTIVELY = -2 };
enum { EW_MOST_TABLES = 64 };

/* Seconds are for one generation of the table's workload. */
typedef struct ew_candidate_layout {
    bool feasible;
    double predicted, measured; /* the latter is the least seen, as noise only adds */
    uint32_t planned, trials;
    double trial_seconds, trial_generations, other_generations;
} ew_candidate_layout;

/* The best mapping depends on how much a launch holds, so each size has a table. */
typedef struct ew_tuning_table {
    ew_algorithm_graph algorithm;
    int best; /* -1 if none is feasible */
    ew_candidate_layout candidates[EW_LAYOUTS];
} ew_tuning_table;

typedef struct ew_tuner {
    char id[24];
    ew_device_graph device;
    int forced;
    bool built[EW_PLACEMENTS];
    double started;
    double promised; /* the expected loss of the trials that are under way */
    int table_count;
    ew_tuning_table *tables[EW_MOST_TABLES];
} ew_tuner;

typedef struct ew_trial {
    int layout;
    uint32_t generations;
} ew_trial;

/* The index of the table for the greatest of 1, 2, 3, 4, 6, 8, 12... islands or points that the
 * workload has; -1 without memory. */
int ew_tuner_table(ew_tuner *tuner, const ew_objective *objective, ew_workload workload);

/* As ew_layout_is_feasible, for the programs that the device has. */
bool ew_tuner_allows(const ew_tuner *tuner, const ew_tuning_table *table, int layout,
                     ew_error *why_not);

/* The measured time, or else the prediction, scaled by how wrong it was for the best. */
double ew_tuner_estimate(const ew_tuning_table *table, int layout);

/* Whether a trial is worth its cost now. It may ask for more generations than the launch has left;
 * the caller then cuts it or drops it. */
bool ew_tuner_suggest(const ew_tuner *tuner, const ew_tuning_table *table, double now,
                      ew_trial *trial);
void ew_tuner_begin(ew_tuner *tuner, ew_tuning_table *table, ew_trial trial);
/* `seconds` is NaN if the trial turned out to be unsound. */
void ew_tuner_end(ew_tuner *tuner, ew_tuning_table *table, ew_trial trial, double seconds);

/* Against having used each table's best from the start. */
double ew_tuner_seconds_lost(const ew_tuner *tuner);

void ew_tuner_free(ew_tuner *tuner);

#endif
