#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "energy/meter/state.h"

enum { MOST_REGIONS = 4096 };

static ew_status add_region(ew_meter *meter, const char *name, ew_error *error) {
    if (meter->region_count == MOST_REGIONS)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "a meter holds at most %d regions; give repeated work the same name",
                       MOST_REGIONS);
    if (!EW_RESERVE(meter->regions, meter->region_capacity, meter->region_count + 1))
        return EW_FAIL_MEMORY(error);
    char *copy = strdup(name);
    if (!copy)
        return EW_FAIL_MEMORY(error);
    meter->regions[meter->region_count++] =
        (ew_region_state){.name = copy, .parent = meter->innermost};
    return EW_OK;
}

static ew_status enter(ew_meter *meter, const char *name, ew_error *error) {
    if (!meter->running)
        return EW_FAIL(error, EW_BAD_INPUT, "start the meter before a region");
    size_t found = (size_t)(meter->innermost + 1);
    while (found < meter->region_count && (meter->regions[found].parent != meter->innermost ||
                                           strcmp(meter->regions[found].name, name) != 0))
        found++;
    if (found == meter->region_count)
        EW_TRY(add_region(meter, name, error));
    ew_meter_update(meter, true);
    meter->regions[found].entered = meter->latest;
    meter->innermost = (ptrdiff_t)found;
    return EW_OK;
}

/* Visits shorter than a tick add up to a fair figure, since each tick falls in some of them. */
static void leave(ew_meter *meter) {
    ew_region_state *region = &meter->regions[meter->innermost];
    const ew_mark *from = &region->entered, *to = &meter->latest;
    region->sum.seconds += to->seconds - from->seconds;
    region->sum.cpu_seconds += to->cpu_seconds - from->cpu_seconds;
    for (size_t i = 0; i < meter->sensors.count; i++) {
        region->sum.joules[i] += to->joules[i] - from->joules[i];
        region->sum.faults[i] += to->faults[i] - from->faults[i];
    }
    region->visits++;
    meter->innermost = region->parent;
}

ew_status ew_meter_begin(ew_meter *meter, const char *name, ew_error *error) {
    EW_TRY(ew_meter_lock(meter, error));
    ew_status status =
        name ? enter(meter, name, error) : EW_FAIL(error, EW_BAD_INPUT, "a region needs a name");
    pthread_mutex_unlock(&meter->lock);
    return status;
}

ew_status ew_meter_end(ew_meter *meter, ew_energy *energy, ew_error *error) {
    EW_TRY(ew_meter_lock(meter, error));
    bool open = meter->innermost >= 0;
    if (open) {
        ew_meter_update(meter, true);
        if (energy)
            ew_meter_between(meter, &meter->regions[meter->innermost].entered, &meter->latest,
                             energy);
        leave(meter);
    }
    pthread_mutex_unlock(&meter->lock);
    return open ? EW_OK : EW_FAIL(error, EW_BAD_INPUT, "no region is open");
}

size_t ew_meter_region_count(ew_meter *meter) {
    if (ew_meter_lock(meter, NULL) != EW_OK)
        return 0;
    size_t count = meter->region_count;
    pthread_mutex_unlock(&meter->lock);
    return count;
}

void ew_meter_region(ew_meter *meter, size_t index, ew_region *region) {
    *region = (ew_region){.name = "", .parent = -1, .energy.joules = NAN};
    if (ew_meter_lock(meter, NULL) != EW_OK)
        return;
    if (index < meter->region_count) {
        const ew_region_state *state = &meter->regions[index];
        *region =
            (ew_region){.name = state->name, .parent = state->parent, .visits = state->visits};
        ew_meter_between(meter, &(ew_mark){0}, &state->sum, &region->energy);
    }
    pthread_mutex_unlock(&meter->lock);
}

void ew_regions_end_all(ew_meter *meter) {
    while (meter->innermost >= 0)
        leave(meter);
}

void ew_regions_forget(ew_meter *meter) {
    while (meter->region_count)
        free(meter->regions[--meter->region_count].name);
    meter->innermost = -1;
}
