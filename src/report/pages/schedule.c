/* The result of `schedule`: the saving, where the energy goes, and who runs when. */
#include <math.h>

#include "base/memory.h"
#include "report/pages/run/run.h"
#include "report/pages/schedule/timetable.h"

enum { MOST_ROWS = 200, SUMMARY_TASKS = 20, SUMMARY_PERIODS = 5 };

typedef struct time_unit {
    double seconds;
    const char *label;
} time_unit;

typedef struct chart {
    time_unit unit;
    size_t *first_lanes;  /* for each server, and one past the last */
    ew_gantt_span *spans; /* NULL while they are counted */
    size_t count;
} chart;

static void write_lead(ew_page *page, const json_t *result) {
    const json_t *recorded = ew_json_at(result, "recorded");
    bool has_history = json_is_object(recorded);
    double saving = ew_json_number(has_history ? recorded : result, "saving"),
           late = ew_json_number(result, "late");
    double bound = ew_json_number(result, "lower_bound_joules");
    ew_page_lead(page, "In simulation, %s on %s %s with %s %s energy than %s.",
                 ew_page_counted(page, result, "tasks", "task"),
                 ew_page_counted(page, result, "servers_used", "server"),
                 late > 0 ? "ran" : "met every deadline", ew_show_percent(fabs(saving)).text,
                 saving < 0 ? "more" : "less",
                 has_history ? "the recorded schedule" : "at default clocks");
    if (late > 0)
        ew_page_warning(page, "Tasks that miss their deadline: %s.", ew_show_count(late).text);
    if (!ew_page_is_summary(page)) {
        ew_page_fact(page, "Energy, estimated", ew_page_joules(page, result, "joules"),
                     "by simulation");
        ew_page_fact(page, "At default clocks",
                     ew_page_joules(page, result, "default_clocks.joules"), "placed by EDL");
    }
    if (ew_json_number(recorded, "measured_jobs") > 0)
        ew_page_fact(
            page, "Recorded energy, measured", ew_page_joules(page, recorded, "measured_joules"),
            ew_page_format(page, "of %s", ew_page_counted(page, recorded, "measured_jobs", "job")));
    if (ew_json_number(result, "options.power_cap_w") > 0)
        ew_page_fact(page, "Peak power",
                     ew_show_amount(ew_json_number(result, "peak_watts"), "W").text,
                     ew_page_format(
                         page, "under a cap of %s",
                         ew_show_amount(ew_json_number(result, "options.power_cap_w"), "W").text));
    if (bound > 0)
        ew_page_fact(
            page, "Lower bound", ew_page_joules(page, result, "lower_bound_joules"),
            ew_page_format(page, "this schedule takes %s more",
                           ew_show_percent(ew_json_number(result, "joules") / bound - 1).text));
    ew_page_fact(page, "Servers", ew_page_count(page, result, "servers_used"),
                 ew_page_format(page, "woken %s", ew_page_counted(page, result, "wakes", "time")));
}

static void write_energy(ew_page *page, const json_t *result) {
    static const char *const keys[] = {"joules", "running_joules", "idle_joules", "waking_joules"};
    ew_page_section(page, "Where the energy goes");
    ew_page_table(page, "Schedule|>Total|>Running|>Idle|>Waking|>Late tasks");
    static const char *const rows[][2] = {
        {"", "This one"}, {"recorded", "As recorded"}, {"default_clocks", "EDL at default clocks"}};
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        const json_t *own = ew_json_at(result, rows[row][0]);
        if (!json_is_object(own))
            continue;
        ew_page_cell(page, "%s", rows[row][1]);
        for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
            ew_page_cell(page, "%s", ew_page_joules(page, own, keys[i]));
        ew_page_cell(page, "%s", ew_page_count(page, own, "late"));
    }
}

static void plot_power(ew_page *page, const json_t *power, time_unit unit) {
    static const char *const keys[] = {"running_watts", "idle_watts", "waking_watts"};
    ew_series series[] = {{"running", EW_AREA, .colour = EW_BLUE},
                          {"idle", EW_AREA, .colour = EW_GREY},
                          {"waking", EW_AREA, .colour = EW_ORANGE}};
    size_t points = 2 * ew_json_size(power, keys[0]);
    double *values = ew_page_allocate(page, 4 * points, sizeof *values);
    for (size_t part = 0; values && part < 3; part++) {
        double *watts = values + (part + 1) * points;
        for (size_t i = 0; i < points; i++) {
            size_t edge = (i + 1) / 2;
            values[i] = (ew_json_number(power, "start_s") +
                         (double)edge * ew_json_number(power, "step_s")) /
                        unit.seconds;
            watts[i] = ew_json_number(json_array_get(ew_json_at(power, keys[part]), i / 2), "");
        }
        series[part].x = (ew_values){values, points};
        series[part].y = (ew_values){watts, points};
    }
    ew_page_plot(
        page, &(ew_plot){.figure = {"Simulated power over time", "The mean of each step.", false},
                         .x = {.label = unit.label},
                         .y = {.label = "Watts", .from_zero = true},
                         .series = series,
                         .count = 3});
}

/* Idling spans all of a server's pairs. Where the list of tasks was cut short, so is the idling. */
static void add_spans(chart *own, const ew_drawn_timetable *timetable, bool whole) {
    double last_start = whole ? INFINITY : timetable->last_start;
    own->count = 0;
    for (size_t i = 0; i < timetable->span_count; i++) {
        ew_drawn_span span = timetable->spans[i];
        bool idle = span.state == EW_PAIR_IDLE;
        if (!(span.server >= 0 && span.server < (double)timetable->servers) ||
            (idle && !(span.start <= last_start)))
            continue;
        size_t server = (size_t)span.server, lanes = idle ? timetable->pairs[server] : 1;
        double end = idle ? fmin(span.end, last_start) : span.end;
        for (size_t lane = 0; own->spans && lane < lanes; lane++)
            own->spans[own->count + lane] =
                (ew_gantt_span){own->first_lanes[server] + span.pair + lane, span.state,
                                span.start / own->unit.seconds, end / own->unit.seconds};
        own->count += lanes;
    }
}

static void plot_timetable(ew_page *page, const json_t *result, const ew_drawn_timetable *timetable,
                           time_unit unit) {
    static const ew_series kinds[EW_PAIR_STATES] = {
        {"on and idle", .colour = EW_GREY},
        {"running", .colour = EW_BLUE},
        {"above the default core clock", .colour = EW_ORANGE},
        {"late", .colour = EW_RED}};
    size_t servers = timetable->servers, listed = timetable->tasks;
    chart own = {unit, ew_page_allocate(page, servers + 1, sizeof *own.first_lanes), .spans = NULL};
    if (!own.first_lanes)
        return;
    for (size_t i = 0; i < servers; i++)
        own.first_lanes[i + 1] = own.first_lanes[i] + timetable->pairs[i];
    size_t lanes = own.first_lanes[servers];
    bool whole = (double)listed >= ew_json_number(result, "tasks");
    const char **names = lanes <= MOST_ROWS ? ew_page_allocate(page, lanes, sizeof *names) : NULL;
    for (size_t server = 0; names && server < servers; server++)
        for (size_t lane = own.first_lanes[server]; lane < own.first_lanes[server + 1]; lane++)
            names[lane] = ew_page_format(page, "%zu.%zu", server, lane - own.first_lanes[server]);
    add_spans(&own, timetable, whole);
    own.spans = ew_page_allocate(page, own.count, sizeof *own.spans);
    if (!own.spans)
        return;
    add_spans(&own, timetable, whole);
    const char *cut =
        whole ? ""
              : ew_page_format(page, " Only the first %s tasks of the first %s servers are drawn.",
                               ew_show_count((double)listed).text,
                               ew_show_count((double)servers).text);
    ew_page_gantt(
        page, &(ew_gantt){.figure = {"Tasks on each pair",
                                     ew_page_format(
                                         page, "Where a lane is blank, its server sleeps.%s", cut),
                                     false},
                          .time = {.label = unit.label},
                          .lanes = lanes,
                          .lane_label = names ? "Server and pair" : "Pairs, server by server",
                          .lane_names = names,
                          .kinds = kinds,
                          .kind_count = EW_PAIR_STATES,
                          .spans = own.spans,
                          .count = own.count});
}

static void plot_tasks(ew_page *page, const json_t *result, time_unit unit) {
    static const char *const lists[] = {"servers", "placements"};
    const ew_drawn_timetable *timetable = ew_page_gathered(page);
    ew_drawn_timetable own = {0};
    for (size_t i = 0; !timetable && i < sizeof lists / sizeof *lists; i++) {
        const json_t *list = ew_json_at(result, lists[i]);
        EW_JSON_EACH (item, list)
            ew_drawn_timetable_add(&own, lists[i], item);
    }
    plot_timetable(page, result, timetable ? timetable : &own, unit);
    if (own.lost)
        ew_page_lack_memory(page);
    ew_drawn_timetable_free(&own);
}

static void write_task(ew_page *page, const json_t *task, bool deadlines) {
    static const char *const numbers[] = {"start_s", "end_s", "deadline_s"};
    static const char *const ratios[] = {"voltage", "core", "mem"};
    double late = ew_json_number(task, "late_s");
    if (late > 0)
        ew_page_mark_row(page);
    ew_page_cell(page, "%s", ew_json_text(task, "id"));
    ew_page_cell(page, "%.0f", ew_json_number(task, "server"));
    ew_page_cell(page, "%.0f", ew_json_number(task, "pair"));
    for (size_t i = 0; i < (deadlines ? 3 : 2); i++)
        ew_page_cell(page, "%.1f", ew_json_number(task, numbers[i]));
    ew_page_cell(page, "%s", "");
    for (size_t i = 0; ew_json_at(task, "voltage") && i < sizeof ratios / sizeof *ratios; i++)
        ew_page_more(page, "%s%s %.3f", i ? ", " : "", ratios[i], ew_json_number(task, ratios[i]));
    ew_page_more(page, "%s", ew_page_setting(page, task));
    if (ew_json_size(task, "pairs") > 1)
        ew_page_more(page, ", on %zu pairs", ew_json_size(task, "pairs"));
    if (late > 0)
        ew_page_more(page, ", %s LATE", ew_show_seconds(late).text);
}

/* Late tasks come first. A stored result lacks the deadlines. */
static void list_tasks(ew_page *page, const json_t *result) {
    const json_t *tasks = ew_json_at(result, "placements");
    size_t shown = 0, most = ew_page_is_summary(page) ? SUMMARY_TASKS : EW_MOST_LISTED_TASKS;
    ew_page_fold(page, "Each task's place, start and clocks");
    bool deadlines = ew_json_at(tasks, "0.deadline_s");
    ew_page_table(page, ew_page_format(page, "Task|>Server|>Pair|>Start, s|>End, s|%sSetting",
                                       deadlines ? ">Deadline, s|" : ""));
    for (int late = 1; late >= 0; late--)
        for (size_t i = 0; i < json_array_size(tasks) && shown < most; i++)
            if ((ew_json_number(json_array_get(tasks, i), "late_s") > 0) == late) {
                write_task(page, json_array_get(tasks, i), deadlines);
                shown++;
            }
    if ((double)shown < ew_json_number(result, "tasks"))
        ew_page_note(page, "These are the first %zu; placements.csv and the JSON list them all.",
                     shown);
}

static void list_periods(ew_page *page, const json_t *result) {
    size_t shown = 0;
    EW_JSON_EACH (server, ew_json_at(result, "servers"))
        EW_JSON_EACH (period, ew_json_at(server, "awake"))
            if (shown++ < SUMMARY_PERIODS)
                ew_page_text(page, "Server %zu is on from %.1f s and sleeps at %.1f s.", server_at,
                             ew_json_number(period, "on_s"), ew_json_number(period, "sleep_s"));
    if (ew_json_number(result, "wakes") > SUMMARY_PERIODS)
        ew_page_text(page, "Servers wake %s more times.",
                     ew_show_count(ew_json_number(result, "wakes") - SUMMARY_PERIODS).text);
}

static void write_assumptions(ew_page *page, const json_t *result) {
    const json_t *kinds = ew_json_at(result, "options.kinds"),
                 *notes = ew_json_at(result, "assumptions");
    ew_page_section(page, "Assumptions");
    ew_page_text(page,
                 "All energy is estimated by simulation, not measured. The policy is %s, %s, with "
                 "%s clocks. A server sleeps after %s of idling.",
                 ew_json_text(result, "options.policy"),
                 ew_json_is_true(result, "options.online") ? "online" : "offline",
                 ew_json_text(result, "options.clocks"),
                 ew_page_seconds(page, result, "options.sleep_after_s"));
    for (size_t i = 0; i < ew_min(json_array_size(notes), MOST_ROWS); i++)
        ew_page_sentence(page, "%s", ew_json_text(json_array_get(notes, i), ""));
    ew_page_table(page, "Kind|>Pairs a server|>Servers|>Idle, a pair|>Waking|+>Speed|+>Power");
    for (size_t i = 0; i < ew_min(json_array_size(kinds), MOST_ROWS); i++) {
        const json_t *kind = json_array_get(kinds, i);
        double servers = ew_json_number(kind, "servers");
        ew_page_cell(page, "%s", ew_json_text(kind, "name"));
        ew_page_cell(page, "%s", ew_page_count(page, kind, "pairs_per_server"));
        ew_page_cell(page, "%s", isnan(servers) ? "enough" : ew_show_count(servers).text);
        ew_page_cell(page, "%s", ew_show_amount(ew_json_number(kind, "idle_watts"), "W").text);
        ew_page_cell(page, "%s, %s", ew_page_joules(page, kind, "wake_joules"),
                     ew_page_seconds(page, kind, "wake_seconds"));
        ew_page_cell(page, "%s", ew_show_number(ew_json_number(kind, "speed")).text);
        ew_page_cell(page, "%s", ew_show_number(ew_json_number(kind, "power")).text);
    }
}

void ew_schedule_page(ew_page *page, const json_t *document) {
    if (!ew_page_needs(page, "result.placements", JSON_ARRAY) ||
        !ew_page_needs(page, "result.joules", JSON_REAL))
        return;
    const json_t *result = ew_json_at(document, "result"), *power = ew_json_at(result, "power");
    double span = ew_json_number(power, "step_s") * (double)ew_json_size(power, "running_watts");
    time_unit unit = span > 1e6   ? (time_unit){86400, "Days"}
                     : span > 1e4 ? (time_unit){3600, "Hours"}
                                  : (time_unit){1, "Seconds"};
    write_lead(page, result);
    write_energy(page, result);
    plot_power(page, power, unit);
    ew_page_section(page, "The schedule");
    if (!ew_page_is_summary(page))
        plot_tasks(page, result, unit);
    list_tasks(page, result);
    if (ew_page_is_summary(page))
        list_periods(page, result);
    write_assumptions(page, result);
    ew_page_methods(page);
    ew_page_text(page, "A separate checker verified the schedule and added up its energy.");
    ew_page_command(page, NAN);
}
