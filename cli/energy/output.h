/* A meter's figures, for people and in JSON. Each json_t is NULL without memory. */
#ifndef EW_CLI_ENERGY_OUTPUT_H
#define EW_CLI_ENERGY_OUTPUT_H

#include "cli/document.h"
#include "evowatt/meter.h"

/* null for NAN. */
json_t *json_figure(double value);
/* Words that are not UTF-8 keep their ASCII. The list ends with NULL. */
json_t *word_json(const char *word);
json_t *words_json(char *const *words);
/* This program's own command line. */
json_t *arguments_json(void);

json_t *parts_json(unsigned parts);
/* The object under "energy". The trace is that of the meter's last run. */
json_t *energy_json(const ew_meter *meter, const ew_energy *energy);
/* {"joules", "low", "high"}, or null. */
json_t *estimate_json(const ew_energy *energy);
/* One of several runs: {"seconds", "cpu_seconds", "joules", "estimate"}. */
json_t *run_json(const ew_energy *energy);
/* `energy` may be NULL, for the sensors without their figures. */
json_t *sensors_json(const ew_meter *meter, const ew_energy *energy);
json_t *gaps_json(const ew_meter *meter);

/* Such as "the CPU and part of the GPUs". */
void print_parts(FILE *stream, unsigned parts, unsigned partly);
/* With `every_sensor`, also those that are not in the total. */
void print_energy(FILE *stream, const ew_meter *meter, const ew_energy *energy, bool every_sensor);
/* Why parts of the machine give no measurement. */
void print_gaps(FILE *stream, const ew_meter *meter);
void print_sensors(const ew_meter *meter);

/* The trace of the meter's last run as CSV; run 1 has the header before it. */
void write_trace(FILE *stream, const ew_meter *meter, size_t run);
#define TRACE_COLUMNS "run,seconds,measured_w,estimated_w" /* the sensors follow */

/* Four digits and a unit, such as "12.35 kJ". */
typedef struct figure_text {
    char text[32];
} figure_text;
figure_text joules_text(double joules);

#endif
