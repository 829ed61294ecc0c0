/* The CSV files: the tasks, their places, and when servers are on. */
#include "report/tables/schedule.h"
#include "io/csv_cell.h"
#include "io/number.h"

static void write_exact(FILE *out, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        fprintf(out, ",%s", ew_format_double(values[i]).text);
}

void ew_write_tasks_csv(const ew_simulation *simulation, FILE *out) {
    const ew_task_list *list = &simulation->list;
    bool wide = false, modelled = false, commands = false, powers = false;
    for (size_t i = 0; i < list->count; i++) {
        wide |= list->tasks[i].pairs > 1;
        modelled |= list->tasks[i].points != NULL;
        powers |= list->tasks[i].default_watts > 0;
        commands |= list->sources[i].command != EW_NONE;
    }
    fprintf(out, "id,arrival_s,deadline_s,p0_w,gamma_w,c_w,d_s,delta,t0_s%s%s%s%s\n",
            wide ? ",pairs" : "", modelled ? ",model,runs" : "", powers ? ",default_w" : "",
            commands ? ",command" : "");
    for (size_t i = 0; i < list->count; i++) {
        const ew_cluster_task *task = &list->tasks[i];
        const ew_mei_task *mei = &task->mei;
        const double values[] = {task->arrival_s, task->deadline_s, mei->p0_w,  mei->gamma_w,
                                 mei->c_w,        mei->d_s,         mei->delta, mei->t0_s};
        ew_csv_write_text(out, task->id);
        write_exact(out, values, task->points ? 2 : 8);
        fputs(task->points ? ",,,,,," : "", out);
        if (wide)
            fprintf(out, ",%u", task->pairs);
        fputs(task->points ? "," : modelled ? ",," : "", out);
        if (task->points) {
            ew_csv_write_text(out, ew_program_of(task)->name);
            write_exact(out, &task->runs, 1);
        }
        if (powers)
            fprintf(out, ",%s",
                    task->default_watts > 0 ? ew_format_double(task->default_watts).text : "");
        fputs(commands ? "," : "", out);
        if (list->sources[i].command != EW_NONE)
            ew_csv_write_text(out, ew_string_set_at(&list->texts, list->sources[i].command));
        putc('\n', out);
    }
}

static void write_berth(const ew_simulation *simulation, size_t index, ew_berth berth,
                        const bool *uses, FILE *out) {
    const ew_placement *at = &simulation->timetable.placements[index];
    const ew_setting *setting = ew_setting_of(simulation, index);
    ew_csv_write_text(out, simulation->list.tasks[index].id);
    fprintf(out, ",%u,%u,%.15g,%.15g,%.15g,%.15g,%.9g", berth.server, berth.pair, at->start_s,
            at->end_s, simulation->list.tasks[index].deadline_s, ew_late_seconds(simulation, index),
            at->watts);
    if (setting)
        fputs(",,,", out);
    else
        fprintf(out, ",%.9g,%.9g,%.9g", at->voltage, at->core, at->mem);
    for (int knob = 0; knob < EW_KNOBS; knob++) {
        fputs(uses[knob] ? "," : "", out);
        if (setting &&
            ew_model_samples(ew_program_of(&simulation->list.tasks[index])->model)->uses[knob])
            fprintf(out, "%.15g", setting->knobs[knob]);
    }
    putc('\n', out);
}

void ew_write_placements_csv(const ew_simulation *simulation, FILE *out) {
    bool uses[EW_KNOBS] = {false};
    fputs("id,server,pair,start_s,end_s,deadline_s,late_s,watts,voltage,core,mem", out);
    for (int knob = 0; knob < EW_KNOBS; knob++) {
        uses[knob] = ew_simulation_uses(simulation, knob);
        if (uses[knob])
            fprintf(out, ",%s", ew_knob_name(knob));
    }
    putc('\n', out);
    for (size_t i = 0; i < simulation->list.count; i++)
        for (uint32_t pair = 0; pair < simulation->list.tasks[i].pairs; pair++)
            write_berth(simulation, i, simulation->timetable.placements[i].berths[pair], uses, out);
}

void ew_write_servers_csv(const ew_simulation *simulation, FILE *out) {
    fputs("server,kind,host,wake_s,on_s,sleep_s\n", out);
    for (size_t i = 0; i < simulation->audit.period_count; i++) {
        const ew_awake_period *period = &simulation->audit.periods[i];
        fprintf(out, "%u,", period->server);
        ew_csv_write_text(out, ew_kind_name(simulation, period->server));
        putc(',', out);
        ew_csv_write_text(out, ew_host_name(simulation, period->server));
        double waking =
            simulation->cluster.kinds[simulation->timetable.server_kinds[period->server]].wake_s;
        fprintf(out, ",%.15g,%.15g,%.15g\n", period->on_s - waking, period->on_s, period->off_s);
    }
}
