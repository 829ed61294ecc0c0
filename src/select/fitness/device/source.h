#ifndef EW_SELECT_FITNESS_DEVICE_SOURCE_H
#define EW_SELECT_FITNESS_DEVICE_SOURCE_H

#include "evowatt/select.h"

/* The whole kernel text for a fitness with no default left open. The caller frees it; NULL without
 * memory. */
char *ew_select_device_source(const ew_fitness_options *fitness);

#endif
