/* The result for people. */
#include <math.h>

#include "base/memory.h"
#include "cli/schedule/job.h"
#include "report/values.h"

enum { MOST_TASKS_SHOWN = 20 };

static void print_task(const schedule_job *job, size_t index) {
    const ew_cluster_task *task = &job->list.tasks[index];
    const ew_placement *at = &job->timetable.placements[index];
    printf("%-16s %6u %4u %11.1f %11.1f %11.1f ", ew_show(task->id).text, at->berths->server,
           at->berths->pair, at->start_s, at->end_s, task->deadline_s);
    if (!task->menu)
        printf(" voltage %.3f core %.3f mem %.3f", at->voltage, at->core, at->mem);
    for (int knob = 0; task->menu && knob < EW_KNOBS; knob++)
        if (ew_model_samples(program_of(task)->model)->uses[knob])
            printf(" %s %g", ew_knob_name(knob), setting_of(job, index)->knobs[knob]);
    if (task->pairs > 1)
        printf(", on %u pairs", task->pairs);
    if (late_seconds(job, index) > 0)
        printf(", %.6g s LATE", late_seconds(job, index));
    putchar('\n');
}

static void print_tasks(const schedule_job *job) {
    size_t shown = 0;
    printf("%-16s %6s %4s %11s %11s %11s  %s\n", "task", "server", "pair", "start_s", "end_s",
           "deadline_s", "setting");
    /* Late tasks come first. */
    for (int late = 1; late >= 0; late--)
        for (size_t i = 0; i < job->list.count && shown < MOST_TASKS_SHOWN; i++)
            if ((late_seconds(job, i) > 0) == late) {
                print_task(job, i);
                shown++;
            }
    if (shown < job->list.count)
        printf("and %zu more; --out DIR and --json list them all\n", job->list.count - shown);
}

static void print_servers(const schedule_job *job) {
    size_t shown = ew_min(job->audit.period_count, MOST_TASKS_SHOWN / 4);
    putchar('\n');
    for (const ew_awake_period *period = job->audit.periods; period < job->audit.periods + shown;
         period++)
        printf("Server %u is on from %.1f s and sleeps at %.1f s.\n", period->server, period->on_s,
               period->off_s);
    if (shown < job->audit.period_count)
        printf("Servers wake %zu more times.\n", job->audit.period_count - shown);
}

static void print_energy(const char *title, const ew_audit *audit) {
    printf("%-22s %10s %10s %10s %10s %6zu\n", title, ew_show_amount(audit->joules, "J").text,
           ew_show_amount(audit->running_joules, "J").text,
           ew_show_amount(audit->idle_joules, "J").text,
           ew_show_amount(audit->waking_joules, "J").text, audit->late_count);
}

static void print_assumptions(const schedule_job *job) {
    printf("\nAll energy is estimated by simulation, not measured. Policy %s, %s; %s clocks; sleep "
           "after %g s.\n",
           job->policy, job->options.online ? "online" : "offline", job->clocks,
           job->cluster.sleep_after_s);
    for (size_t i = 0; i < job->kinds.count; i++) {
        const ew_server_kind *kind = &job->kinds.kinds[i];
        printf("Kind '%s': %u pair%s, each idling at %g W; waking takes %g J and %g s.\n",
               ew_show(ew_string_set_at(&job->kinds.names, i)).text, kind->pairs,
               ew_plural(kind->pairs), kind->idle_watts, kind->wake_joules, kind->wake_s);
    }
    for (size_t i = 0; i < job->assumptions.sentences.count; i++)
        puts(ew_string_set_at(&job->assumptions.sentences, i));
}

void print_schedule(const schedule_job *job) {
    print_tasks(job);
    print_servers(job);
    printf("\n%-22s %10s %10s %10s %10s %6s\n", "", "total", "running", "idle", "waking", "late");
    print_energy("This schedule", &job->audit);
    print_energy("EDL at default clocks", &job->baseline);
    if (!isnan(job->bound))
        printf("%-22s %10s\n", "Lower bound", ew_show_amount(job->bound, "J").text);
    double saving = 1 - job->audit.joules / job->baseline.joules;
    printf("\n%zu task%s on %zu server%s: %s %s energy than at default clocks.\n", job->list.count,
           ew_plural(job->list.count), job->timetable.server_count,
           ew_plural(job->timetable.server_count), ew_show_percent(fabs(saving)).text,
           saving < 0 ? "more" : "less");
    print_assumptions(job);
}
