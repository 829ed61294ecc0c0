#include "report/pages/schedule/timetable.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "report/values.h"

static void add_span(ew_drawn_timetable *own, ew_drawn_span span, double server, double pair) {
    if (!(pair >= 0 && pair < EW_MOST_DRAWN_PAIRS))
        return;
    span.server = server;
    span.pair = (unsigned)pair;
    if (EW_RESERVE(own->spans, own->span_capacity, own->span_count + 1))
        own->spans[own->span_count++] = span;
    else
        own->lost = true;
}

static void add_server(ew_drawn_timetable *own, const json_t *server) {
    if (!EW_RESERVE(own->pairs, own->server_capacity, own->servers + 1)) {
        own->lost = true;
        return;
    }
    const json_t *awake = ew_json_at(server, "awake");
    EW_JSON_EACH (period, awake) {
        ew_drawn_span span = {.start = ew_json_number(period, "on_s"),
                              .end = ew_json_number(period, "sleep_s"),
                              .state = EW_PAIR_IDLE};
        add_span(own, span, (double)own->servers, 0);
    }
    own->pairs[own->servers++] =
        (unsigned)fmin(fmax(ew_json_number(server, "pairs"), 1), EW_MOST_DRAWN_PAIRS);
}

/* Returns the count of tasks so far that are late, or on time, as this one is. */
static size_t add_task(ew_drawn_timetable *own, const json_t *task) {
    const json_t *pairs = ew_json_at(task, "pairs");
    bool late = ew_json_number(task, "late_s") > 0;
    ew_drawn_span span = {.start = ew_json_number(task, "start_s"),
                          .end = ew_json_number(task, "end_s"),
                          .state = late                               ? EW_PAIR_LATE
                                   : ew_json_number(task, "core") > 1 ? EW_PAIR_HURRIED
                                                                      : EW_PAIR_RUNNING};
    if (json_array_size(pairs) == 0)
        add_span(own, span, ew_json_number(task, "server"), ew_json_number(task, "pair"));
    EW_JSON_EACH (pair, pairs)
        add_span(own, span, ew_json_number(pair, "0"), ew_json_number(pair, "1"));
    own->last_start = fmax(own->last_start, span.start);
    own->tasks++;
    own->late_tasks += late;
    return late ? own->late_tasks : own->tasks - own->late_tasks;
}

bool ew_drawn_timetable_add(void *user, const char *list, const json_t *item) {
    if (strcmp(list, "placements") == 0)
        return add_task(user, item) <= EW_MOST_LISTED_TASKS;
    if (strcmp(list, "servers") != 0)
        return true;
    add_server(user, item);
    return false;
}

void ew_drawn_timetable_free(ew_drawn_timetable *timetable) {
    free(timetable->pairs);
    free(timetable->spans);
    *timetable = (ew_drawn_timetable){0};
}
