#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/library.h"
#include "base/memory.h"
#include "cli/energy/output.h"

enum { TRACE_STEPS = 128 };

json_t *json_figure(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *word_json(const char *word) {
    json_t *made = json_string(word);
    char *copy = made ? NULL : strdup(word);
    if (copy)
        made = json_string(ew_make_printable(copy));
    free(copy);
    return made;
}

json_t *words_json(char *const *words) {
    json_t *list = json_array();
    for (; *words; words++)
        json_push(&list, word_json(*words));
    return list;
}

json_t *arguments_json(void) {
    json_t *list = json_pack("[s]", "evowatt");
    FILE *file = fopen("/proc/self/cmdline", "re");
    char *word = NULL;
    size_t size = 0;
    for (int i = 0; file && getdelim(&word, &size, '\0', file) > 0; i++)
        if (i > 0)
            json_push(&list, word_json(word));
    free(word);
    if (file)
        fclose(file);
    return list;
}

json_t *parts_json(unsigned parts) {
    json_t *list = json_array();
    for (unsigned part = 1; part < EW_PART_ALL; part <<= 1)
        if (parts & part)
            json_push(&list, json_string(ew_part_name(part)));
    return list;
}

json_t *sensors_json(const ew_meter *meter, const ew_energy *energy) {
    static const char *const states[] = {"measured", "below_resolution", "invalid"};
    json_t *list = json_array();
    for (size_t i = 0; i < ew_meter_sensor_count(meter); i++) {
        ew_sensor_report sensor = ew_meter_sensor(meter, i);
        json_t *item =
            json_pack("{ss ss ss* so sb sb ss*}", "id", sensor.id, "name", sensor.name,
                      "pci_address", sensor.pci_address, "parts", parts_json(sensor.parts),
                      "counted", sensor.counted, "sampled", sensor.sampled, "note", sensor.note);
        if (energy) {
            json_put(&item, "state", json_string(states[energy->sensors[i].state]));
            json_put(&item, "joules", json_figure(energy->sensors[i].joules));
            json_put(&item, "above_idle_joules", json_figure(energy->sensors[i].above_idle));
            json_put(&item, "idle_watts", json_figure(ew_meter_idle_watts(meter, i)));
        }
        json_push(&list, item);
    }
    return list;
}

json_t *gaps_json(const ew_meter *meter) {
    json_t *list = json_array();
    for (size_t i = 0; i < ew_meter_gap_count(meter); i++) {
        ew_sensor_gap gap = ew_meter_gap(meter, i);
        json_push(&list, json_pack("{ss ss}", "id", gap.id, "reason", gap.reason));
    }
    return list;
}

json_t *estimate_json(const ew_energy *energy) {
    const ew_energy_estimate *estimate = &energy->estimate;
    if (isnan(estimate->joules))
        return json_null();
    return json_pack("{sf sf sf}", "joules", estimate->joules, "low", estimate->low, "high",
                     estimate->high);
}

json_t *run_json(const ew_energy *energy) {
    return json_pack("{sf sf so so}", "seconds", energy->seconds, "cpu_seconds",
                     energy->cpu_seconds, "joules", json_figure(energy->joules), "estimate",
                     estimate_json(energy));
}

static json_t *list_if(bool wanted, json_t *list) {
    if (wanted)
        return list;
    json_decref(list);
    return json_null();
}

static json_t *trace_json(const ew_meter *meter, const ew_energy *whole) {
    json_t *ends = json_array(), *measured = json_array(), *estimated = json_array();
    size_t count = ew_meter_trace_count(meter), stride = ew_divide_up(count, TRACE_STEPS);
    for (size_t first = 0; first < count; first += stride) {
        double end = 0, seconds = 0, joules = 0, guess = 0;
        for (size_t i = first; i < ew_min(first + stride, count); i++) {
            ew_energy step;
            end = ew_meter_trace_step(meter, i, &step);
            seconds += step.seconds;
            joules += step.joules;
            guess += step.estimate.joules;
        }
        json_push(&ends, json_real(end));
        json_push(&measured, json_figure(joules / seconds));
        json_push(&estimated, json_figure(guess / seconds));
    }
    return json_pack("{so so so}", "seconds", ends, "measured_watts",
                     list_if(!isnan(whole->joules), measured), "estimated_watts",
                     list_if(!isnan(whole->estimate.joules), estimated));
}

json_t *energy_json(const ew_meter *meter, const ew_energy *energy) {
    return json_pack("{so so so so so so so so}", "joules", json_figure(energy->joules),
                     "above_idle_joules", json_figure(energy->above_idle), "covers",
                     parts_json(energy->covers), "lacks", parts_json(energy->lacks), "estimate",
                     estimate_json(energy), "sensors", sensors_json(meter, energy), "unavailable",
                     gaps_json(meter), "trace", trace_json(meter, energy));
}
