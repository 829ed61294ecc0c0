/* A meter's figures, for people and in JSON. Each json_t is NULL without memory. */
#ifndef EW_CLI_ENERGY_OUTPUT_H
#define EW_CLI_ENERGY_OUTPUT_H

#include "cli/document.h"
#include "evowatt/meter.h"

/* Such as "the CPU and part of the GPUs". */
void print_parts(FILE *stream, unsigned parts, unsigned partly);
/* With `every_sensor`, also those that are not in the total. */
void print_energy(FILE *stream, const ew_meter *meter, const ew_energy *energy, bool every_sensor);
/* Why parts of the machine give no measurement. */
void print_gaps(FILE *stream, const ew_meter *meter);
void print_sensors(const ew_meter *meter);

/* Four digits and a unit, such as "12.35 kJ". */
typedef struct figure_text {
    char text[32];
} figure_text;
figure_text joules_text(double joules);

#endif
