/* Holds every clock of a kind at one value for a run, and sees whether the hardware obeys. */
#ifndef EW_CLI_ENERGY_PINS_H
#define EW_CLI_ENERGY_PINS_H

#include "evowatt/clocks.h"

typedef struct pin {
    double level; /* 0 for a kind that is left alone */
    size_t obeyed, strayed;
    double sum_strayed;
} pin;

/* Starts from zero. */
typedef struct pins {
    ew_clocks *clocks; /* borrowed */
    pin kinds[EW_CLOCK_KINDS];
} pins;

/* The first clock of the kind that may be set. Its levels stand for all of that kind. */
bool find_clock(const ew_clocks *clocks, ew_clock_kind kind, ew_clock_report *found);

/* Pins each kind whose value is not 0 to its nearest level. */
ew_status set_pins(pins *held, const double values[EW_CLOCK_KINDS], ew_error *error);
/* A meter's on_sample, which takes the pins. Call it once more when the meter has stopped. */
void watch_pins(void *held);
/* The level if the hardware mostly ran at it; else the mean of what it ran at. */
double observed_clock(const pins *held, ew_clock_kind kind);

/* The name of the kind's option, such as "core-mhz". */
const char *clock_option(ew_clock_kind kind);

#endif
