/* Joules, and where they come from. */
#include <math.h>

#include "base/array.h"
#include "report/pages/run/run.h"

enum { CPU = 1, MEMORY = 2 };
static const char *const PARTS[][2] = {
    {"cpu", "CPU"}, {"memory", "memory"}, {"gpu", "GPUs"}, {"board", "rest of the machine"}};

/* A bit for each of PARTS. */
static unsigned bits_of(const json_t *names) {
    unsigned bits = 0;
    EW_JSON_EACH (name, names)
        for (unsigned i = 0; i < EW_COUNT(PARTS); i++)
            bits |= (unsigned)ew_json_is(name, "", PARTS[i][0]) << i;
    return bits;
}

const char *ew_page_parts(ew_page *page, const json_t *parts, const json_t *partly) {
    const char *text = "";
    unsigned bits = bits_of(parts), partial = bits_of(partly);
    for (unsigned i = 0; i < EW_COUNT(PARTS); i++)
        if (bits >> i & 1)
            text = ew_page_format(page, "%s%s%sthe %s", text,
                                  !*text            ? ""
                                  : bits >> (i + 1) ? ", "
                                                    : " and ",
                                  partial >> i & 1 ? "part of " : "", PARTS[i][1]);
    return text;
}

void ew_page_energy_facts(ew_page *page, const json_t *run) {
    const json_t *energy = ew_json_at(run, "energy");
    double measured = ew_json_number(energy, "joules");
    bool estimated = !isnan(ew_json_number(energy, "estimate.joules"));
    if (!isnan(measured)) {
        const char *note = ew_page_format(
            page, "at %s", ew_show_amount(measured / ew_json_number(run, "seconds"), "W").text);
        if (!isnan(ew_json_number(energy, "above_idle_joules")))
            note = ew_page_format(page, "%s; %s above idle", note,
                                  ew_page_joules(page, energy, "above_idle_joules"));
        ew_page_fact(page, "Energy, measured", ew_page_joules(page, energy, "joules"), note);
    } else if (ew_json_size(energy, "sensors") || (energy && !estimated)) {
        ew_page_fact(page, "Energy", "unknown", "the sensors give no total");
    }
    if (estimated)
        ew_page_fact(page, "Energy, estimated", ew_page_joules(page, energy, "estimate.joules"),
                     ew_page_format(page, "%s to %s; the CPU's, from time alone",
                                    ew_page_joules(page, energy, "estimate.low"),
                                    ew_page_joules(page, energy, "estimate.high")));
}

static void write_sensor(ew_page *page, const json_t *sensor, bool with_figures) {
    const char *note = ew_json_text(sensor, "note");
    ew_page_cell(page, "%s", ew_json_text(sensor, "id"));
    if (with_figures) {
        ew_page_cell(page, "%s",
                     ew_json_is(sensor, "state", "invalid") ? "invalid"
                     : ew_json_is(sensor, "state", "below_resolution")
                         ? "below resolution"
                         : ew_page_joules(page, sensor, "joules"));
        ew_page_cell(page, "%s", ew_page_joules(page, sensor, "above_idle_joules"));
    }
    ew_page_cell(page, "%s%s", ew_json_text(sensor, "name"),
                 ew_json_is_true(sensor, "sampled") ? ", sampled" : "");
    if (ew_json_is_true(sensor, "counted"))
        ew_page_aside(page, "%s", note);
    else
        ew_page_aside(page, "not added%s%s", *note ? ": " : "", note);
}

void ew_page_sensors(ew_page *page, const json_t *sensors, bool every_sensor) {
    bool with_figures = ew_json_at(sensors, "0.state"), started = false;
    EW_JSON_EACH (sensor, sensors) {
        if (!every_sensor && !ew_json_is_true(sensor, "counted"))
            continue;
        if (!started)
            ew_page_table(page, with_figures ? "Sensor|>Energy|+>Above idle|Sees" : "Sensor|Sees");
        started = true;
        write_sensor(page, sensor, with_figures);
    }
}

/* Every socket of a machine fails for the same reason, so one gap for each part is enough. */
void ew_page_gaps(ew_page *page, const json_t *gaps) {
    unsigned told = 0;
    EW_JSON_EACH (gap, gaps) {
        const json_t *listed = ew_json_at(gap, "parts");
        unsigned parts = bits_of(listed);
        if (!listed || parts & ~told)
            ew_page_note(page, "No measurement from %s: %s.", ew_json_text(gap, "id"),
                         ew_json_text(gap, "reason"));
        told |= parts | (parts & CPU ? MEMORY : 0);
    }
}

void ew_page_energy_sources(ew_page *page, const json_t *energy, bool every_sensor) {
    const json_t *covers = ew_json_at(energy, "covers"), *lacks = ew_json_at(energy, "lacks");
    if (ew_json_size(energy, "nodes") > 1)
        ew_page_text(page,
                     "Energy is summed over %zu nodes; any sensors and plan below are those of "
                     "the first.",
                     ew_json_size(energy, "nodes"));
    if (!isnan(ew_json_number(energy, "joules"))) {
        ew_page_text(page, "The measurement covers %s%s%s.", ew_page_parts(page, covers, lacks),
                     json_array_size(lacks) ? "; it lacks " : "",
                     ew_page_parts(page, lacks, covers));
        ew_page_sentence(page, "A sensor sees its whole socket or card, other programs included%s.",
                         isnan(ew_json_number(energy, "above_idle_joules"))
                             ? "; --idle gives the share above idle"
                             : "");
    }
    ew_page_sensors(page, ew_json_at(energy, "sensors"), every_sensor);
    if (every_sensor || !ew_page_is_brief(page))
        ew_page_gaps(page, ew_json_at(energy, "unavailable"));
}
