/* What all searches share: reports of progress, and the reasons to stop. */
#ifndef EVOWATT_SEARCH_H
#define EVOWATT_SEARCH_H

#include <stdbool.h>

#include "evowatt/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ew_stage { EW_STAGE_PREPARING, EW_STAGE_SEARCHING, EW_STAGE_VALIDATING } ew_stage;

typedef struct ew_progress {
    ew_stage stage;
    double done;         /* share of the searching, from 0 to 1; NaN when only a stall ends it */
    const char *warning; /* NULL, or a failure that the run survives, such as a full disk */
    EW_RESERVED(4);
} ew_progress;

/* Called several times a second on the caller's thread. Return false to stop with the best so
 * far. */
typedef bool ew_progress_callback(const ew_progress *progress, void *user);

typedef enum ew_stop {
    EW_STOP_EVALUATIONS,
    EW_STOP_TIME,
    EW_STOP_STALL,
    EW_STOP_EXHAUSTED, /* nothing new was left to try */
    EW_STOP_INTERRUPTED,
    EW_STOP_TARGET,
    EW_STOP_GENERATIONS
} ew_stop;

EW_API const char *ew_stop_name(ew_stop stop);

#ifdef __cplusplus
}
#endif
#endif
