/* The result for people. */
#include <math.h>

#include "base/memory.h"
#include "cli/commands.h"
#include "io/schedule/simulation.h"
#include "report/values.h"

enum { MOST_TASKS_SHOWN = 20 };

static void print_task(const ew_simulation *simulation, size_t index) {
    const ew_cluster_task *task = &simulation->list.tasks[index];
    const ew_placement *at = &simulation->timetable.placements[index];
    printf("%-16s %6u %4u %11.1f %11.1f %11.1f ", ew_show(task->id).text, at->berths->server,
           at->berths->pair, at->start_s, at->end_s, task->deadline_s);
    if (!task->points)
        printf(" voltage %.3f core %.3f mem %.3f", at->voltage, at->core, at->mem);
    for (int knob = 0; task->points && knob < EW_KNOBS; knob++)
        if (ew_model_samples(ew_program_of(task)->model)->uses[knob])
            printf(" %s %g", ew_knob_name(knob), ew_setting_of(simulation, index)->knobs[knob]);
    if (task->pairs > 1)
        printf(", on %u pairs", task->pairs);
    if (ew_late_seconds(simulation, index) > 0)
        printf(", %.6g s LATE", ew_late_seconds(simulation, index));
    putchar('\n');
}

static void print_tasks(const ew_simulation *simulation) {
    size_t shown = 0;
    printf("%-16s %6s %4s %11s %11s %11s  %s\n", "task", "server", "pair", "start_s", "end_s",
           "deadline_s", "setting");
    /* Late tasks come first. */
    for (int late = 1; late >= 0; late--)
        for (size_t i = 0; i < simulation->list.count && shown < MOST_TASKS_SHOWN; i++)
            if ((ew_late_seconds(simulation, i) > 0) == late) {
                print_task(simulation, i);
                shown++;
            }
    if (shown < simulation->list.count)
        printf("and %zu more; --out DIR and --json list them all\n",
               simulation->list.count - shown);
}

static void print_servers(const ew_simulation *simulation) {
    size_t shown = ew_min(simulation->audit.period_count, MOST_TASKS_SHOWN / 4);
    putchar('\n');
    for (const ew_awake_period *period = simulation->audit.periods;
         period < simulation->audit.periods + shown; period++)
        printf("Server %u is on from %.1f s and sleeps at %.1f s.\n", period->server, period->on_s,
               period->off_s);
    if (shown < simulation->audit.period_count)
        printf("Servers wake %zu more times.\n", simulation->audit.period_count - shown);
}

static void print_energy(const char *title, const ew_audit *audit) {
    printf("%-22s %10s %10s %10s %10s %6zu\n", title, ew_show_amount(audit->joules, "J").text,
           ew_show_amount(audit->running_joules, "J").text,
           ew_show_amount(audit->idle_joules, "J").text,
           ew_show_amount(audit->waking_joules, "J").text, audit->late_count);
}

static void print_assumptions(const ew_simulation *simulation) {
    printf("\nAll energy is estimated by simulation, not measured. Policy %s, %s; %s clocks; sleep "
           "after %g s.\n",
           ew_cluster_policy_name(simulation->options.timetable.policy),
           simulation->options.timetable.online ? "online" : "offline", simulation->options.clocks,
           simulation->cluster.sleep_after_s);
    for (size_t i = 0; i < simulation->kinds.count; i++) {
        const ew_server_kind *kind = &simulation->kinds.kinds[i];
        printf("Kind '%s': %u pair%s, each idling at %g W; waking takes %g J and %g s.\n",
               ew_show(ew_string_set_at(&simulation->kinds.names, i)).text, kind->pairs,
               ew_plural(kind->pairs), kind->idle_watts, kind->wake_joules, kind->wake_s);
    }
    for (size_t i = 0; i < simulation->assumptions.sentences.count; i++)
        puts(ew_string_set_at(&simulation->assumptions.sentences, i));
}

void print_schedule(const ew_simulation *simulation) {
    print_tasks(simulation);
    print_servers(simulation);
    printf("\n%-22s %10s %10s %10s %10s %6s\n", "", "total", "running", "idle", "waking", "late");
    print_energy("This schedule", &simulation->audit);
    print_energy("EDL at default clocks", &simulation->baseline);
    if (!isnan(simulation->bound))
        printf("%-22s %10s\n", "Lower bound", ew_show_amount(simulation->bound, "J").text);
    double saving = 1 - simulation->audit.joules / simulation->baseline.joules;
    printf("\n%zu task%s on %zu server%s: %s %s energy than at default clocks.\n",
           simulation->list.count, ew_plural(simulation->list.count),
           simulation->timetable.server_count, ew_plural(simulation->timetable.server_count),
           ew_show_percent(fabs(saving)).text, saving < 0 ? "more" : "less");
    print_assumptions(simulation);
}
