/* What the page of `schedule` draws of its servers and placements. These few numbers take a
 * thirtieth of the memory of the JSON, so they can be gathered while a file is read. */
#ifndef EW_REPORT_PAGES_SCHEDULE_TIMETABLE_H
#define EW_REPORT_PAGES_SCHEDULE_TIMETABLE_H

#include "report/stream.h"

enum { EW_MOST_LISTED_TASKS = 200, EW_MOST_DRAWN_PAIRS = 1024 };

typedef enum ew_pair_state {
    EW_PAIR_IDLE,
    EW_PAIR_RUNNING,
    EW_PAIR_HURRIED,
    EW_PAIR_LATE,
    EW_PAIR_STATES
} ew_pair_state;

/* A task on one pair, or a server's time awake. `server` may be none that the result has. */
typedef struct ew_drawn_span {
    double server, start, end;
    unsigned pair;
    ew_pair_state state;
} ew_drawn_span;

/* All zero is empty. */
typedef struct ew_drawn_timetable {
    size_t servers, tasks, late_tasks;
    unsigned *pairs; /* of each server */
    ew_drawn_span *spans;
    size_t span_count, server_capacity, span_capacity;
    double last_start;
    bool lost; /* memory ran out */
} ew_drawn_timetable;

/* Adds an item to the timetable that is its `user`. It keeps the tasks that the page may list. */
ew_item_filter ew_drawn_timetable_add;
void ew_drawn_timetable_free(ew_drawn_timetable *timetable);

#endif
