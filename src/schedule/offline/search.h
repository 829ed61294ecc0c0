#ifndef EW_SCHEDULE_OFFLINE_SEARCH_H
#define EW_SCHEDULE_OFFLINE_SEARCH_H

#include "schedule/model/problem.h"

/* Our offline policy. It may leave tasks late. Free the timetable even when this fails. */
ew_status ew_search_timetable(const ew_cluster_problem *problem,
                              const ew_timetable_options *options, ew_timetable *timetable,
                              ew_error *error);

#endif
