#include <math.h>

#include "cli/energy/output.h"

figure_text joules_text(double joules) {
    const char *unit = fabs(joules) >= 1e7 ? "MJ" : fabs(joules) >= 1e4 ? "kJ" : "J";
    double shown = joules / (*unit == 'M' ? 1e6 : *unit == 'k' ? 1e3 : 1);
    figure_text made;
    snprintf(made.text, sizeof made.text, "%.*f %s",
             (int)fmin(6, fmax(0, 3 - floor(log10(fabs(shown))))), shown, unit);
    return made;
}

void print_parts(FILE *stream, unsigned parts, unsigned partly) {
    static const char *const names[] = {"CPU", "memory", "GPUs", "rest of the machine"};
    for (unsigned i = 0; parts >> i; i++) {
        unsigned later = parts >> (i + 1);
        if (parts >> i & 1)
            fprintf(stream, "%sthe %s%s", partly >> i & 1 ? "part of " : "", names[i],
                    !later                ? ""
                    : later & (later - 1) ? ", "
                                          : " and ");
    }
}

static void print_total(FILE *stream, const ew_energy *energy) {
    fprintf(stream, "Energy, measured: %s, at %.1f W", joules_text(energy->joules).text,
            energy->joules / energy->seconds);
    if (!isnan(energy->above_idle))
        fprintf(stream, "; %s above idle", joules_text(energy->above_idle).text);
    fputs("\n  It covers ", stream);
    print_parts(stream, energy->covers, energy->lacks);
    if (energy->lacks) {
        fputs("; it lacks ", stream);
        print_parts(stream, energy->lacks, energy->covers);
    }
    fprintf(stream, ".\n  A sensor sees its whole socket or card, other programs included%s.\n",
            isnan(energy->above_idle) ? "; --idle gives the share above idle" : "");
}

static void print_description(FILE *stream, const ew_sensor_report *sensor) {
    fprintf(stream, "%s, %s%s", sensor->id, sensor->name, sensor->sampled ? ", sampled" : "");
    if (sensor->note)
        fprintf(stream, " (%s%s)", sensor->counted ? "" : "not added: ", sensor->note);
    fputc('\n', stream);
}

static void print_readings(FILE *stream, const ew_meter *meter, const ew_energy *energy,
                           bool every_sensor) {
    for (size_t i = 0; i < ew_meter_sensor_count(meter); i++) {
        ew_sensor_report sensor = ew_meter_sensor(meter, i);
        const ew_reading *reading = &energy->sensors[i];
        if (!sensor.counted && !every_sensor)
            continue;
        figure_text figure = joules_text(reading->joules);
        fprintf(stream, "  %16s  ",
                reading->state == EW_READING_MEASURED  ? figure.text
                : reading->state == EW_READING_INVALID ? "reset or unread"
                                                       : "below resolution");
        print_description(stream, &sensor);
    }
}

/* Every socket of a machine fails for the same reason, so one gap for each part is enough. */
void print_gaps(FILE *stream, const ew_meter *meter) {
    unsigned told = 0;
    for (size_t i = 0; i < ew_meter_gap_count(meter); i++) {
        ew_sensor_gap gap = ew_meter_gap(meter, i);
        if (gap.parts & ~told)
            fprintf(stream, "  No measurement from %s: %s.\n", gap.id, gap.reason);
        told |= gap.parts | (gap.parts & EW_PART_CPU ? EW_PART_MEMORY : 0);
    }
}

void print_energy(FILE *stream, const ew_meter *meter, const ew_energy *energy, bool every_sensor) {
    const ew_energy_estimate *estimate = &energy->estimate;
    if (!isnan(energy->joules))
        print_total(stream, energy);
    else if (ew_meter_sensor_count(meter))
        fputs("Energy: the sensors give no total.\n", stream);
    print_readings(stream, meter, energy, every_sensor);
    if (!isnan(estimate->joules))
        fprintf(stream,
                "Energy of the CPU, estimated from time alone: %s, in a range of %s to %s\n",
                joules_text(estimate->joules).text, joules_text(estimate->low).text,
                joules_text(estimate->high).text);
    print_gaps(stream, meter);
}

void print_sensors(const ew_meter *meter) {
    puts(ew_meter_sensor_count(meter) ? "\nEnergy sensors:"
                                      : "\nEnergy sensors: none, so energy is estimated");
    for (size_t i = 0; i < ew_meter_sensor_count(meter); i++) {
        ew_sensor_report sensor = ew_meter_sensor(meter, i);
        fputs("  ", stdout);
        print_description(stdout, &sensor);
    }
    print_gaps(stdout, meter);
}
