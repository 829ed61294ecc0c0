/* Makes a timetable by handing every task to a scheduler once. */
#ifndef EW_SCHEDULE_ONLINE_SWEEP_H
#define EW_SCHEDULE_ONLINE_SWEEP_H

#include "schedule/model/clocking.h"

typedef struct ew_sweep {
    ew_timetable_options options; /* late tasks are always allowed */
    double time_price;
    /* Offline only: ignores the order of arrival, fills loose pairs, and groups those into servers
     * by when they finish. Grouping adds idle power, which may break a cap. */
    bool loose_pairs;
    const ew_energy_curve *curves; /* for each task; may be NULL */
} ew_sweep;

/* Free the timetable even when this fails. */
ew_status ew_sweep_run(const ew_cluster_problem *problem, const ew_sweep *sweep,
                       ew_timetable *timetable, ew_error *error);

/* Audits an offline timetable, for which breaking the power cap is no fault, and frees the periods.
 */
ew_status ew_sweep_judge(const ew_cluster_problem *problem, const ew_timetable *timetable,
                         ew_audit *audit, bool *keeps_cap, ew_error *error);

bool ew_tasks_arrive_together(const ew_cluster_problem *problem);

#endif
