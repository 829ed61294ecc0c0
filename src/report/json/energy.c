/* A meter's figures. */
#include <math.h>

#include "base/memory.h"
#include "report/json/json.h"

enum { TRACE_STEPS = 128 };

json_t *ew_json_parts(unsigned parts) {
    json_t *list = json_array();
    for (unsigned part = 1; part < EW_PART_ALL; part <<= 1)
        if (parts & part)
            ew_json_push(&list, json_string(ew_part_name(part)));
    return list;
}

json_t *ew_json_sensors(const ew_meter *meter, const ew_energy *energy) {
    static const char *const states[] = {"measured", "below_resolution", "invalid"};
    json_t *list = json_array();
    for (size_t i = 0; i < ew_meter_sensor_count(meter); i++) {
        ew_sensor_report sensor = ew_meter_sensor(meter, i);
        json_t *item =
            json_pack("{ss ss ss* so sb sb ss*}", "id", sensor.id, "name", sensor.name,
                      "pci_address", sensor.pci_address, "parts", ew_json_parts(sensor.parts),
                      "counted", sensor.counted, "sampled", sensor.sampled, "note", sensor.note);
        if (energy) {
            ew_json_put(&item, "state", json_string(states[energy->sensors[i].state]));
            ew_json_put(&item, "joules", ew_json_figure(energy->sensors[i].joules));
            ew_json_put(&item, "above_idle_joules", ew_json_figure(energy->sensors[i].above_idle));
            ew_json_put(&item, "idle_watts", ew_json_figure(ew_meter_idle_watts(meter, i)));
        }
        ew_json_push(&list, item);
    }
    return list;
}

json_t *ew_json_gaps(const ew_meter *meter) {
    json_t *list = json_array();
    for (size_t i = 0; i < ew_meter_gap_count(meter); i++) {
        ew_sensor_gap gap = ew_meter_gap(meter, i);
        ew_json_push(&list, json_pack("{ss ss so}", "id", gap.id, "reason", gap.reason, "parts",
                                      ew_json_parts(gap.parts)));
    }
    return list;
}

json_t *ew_json_estimate(const ew_energy *energy) {
    const ew_energy_estimate *estimate = &energy->estimate;
    if (isnan(estimate->joules))
        return json_null();
    return json_pack("{sf sf sf}", "joules", estimate->joules, "low", estimate->low, "high",
                     estimate->high);
}

json_t *ew_json_repeat(const ew_energy *energy) {
    return json_pack("{sf sf so so}", "seconds", energy->seconds, "cpu_seconds",
                     energy->cpu_seconds, "joules", ew_json_figure(energy->joules), "estimate",
                     ew_json_estimate(energy));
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
        ew_json_push(&ends, json_real(end));
        ew_json_push(&measured, ew_json_figure(joules / seconds));
        ew_json_push(&estimated, ew_json_figure(guess / seconds));
    }
    return json_pack("{so so so}", "seconds", ends, "measured_watts",
                     list_if(!isnan(whole->joules), measured), "estimated_watts",
                     list_if(!isnan(whole->estimate.joules), estimated));
}

json_t *ew_json_energy(const ew_meter *meter, const ew_energy *energy) {
    return json_pack("{so so so so so so so so}", "joules", ew_json_figure(energy->joules),
                     "above_idle_joules", ew_json_figure(energy->above_idle), "covers",
                     ew_json_parts(energy->covers), "lacks", ew_json_parts(energy->lacks),
                     "estimate", ew_json_estimate(energy), "sensors",
                     ew_json_sensors(meter, energy), "unavailable", ew_json_gaps(meter), "trace",
                     trace_json(meter, energy));
}
