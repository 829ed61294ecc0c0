/* The meter's counts at an instant. */
#include <math.h>

#include "base/clock.h"
#include "base/error.h"
#include "energy/meter/state.h"

ew_status ew_meter_lock(ew_meter *meter, ew_error *error) {
    if (meter->owner != getpid())
        return EW_FAIL(error, EW_BAD_INPUT, "a meter does not cross a fork; make one in the child");
    pthread_mutex_lock(&meter->lock);
    return EW_OK;
}

void ew_meter_update(ew_meter *meter, bool with_running_children) {
    ew_mark *mark = &meter->latest;
    double now = ew_clock_seconds();
    mark->seconds = now - meter->started;
    for (size_t i = 0; i < meter->sensors.count; i++) {
        mark->joules[i] = ew_sensor_poll(&meter->sensors.list[i], now);
        mark->faults[i] = meter->sensors.list[i].faults;
    }
    mark->cpu_seconds =
        fmax(mark->cpu_seconds, ew_family_cpu_seconds(with_running_children) - meter->cpu_at_start);
}

static void give_mark(ew_meter *meter, bool fresh, ew_mark *mark) {
    if (ew_meter_lock(meter, NULL) != EW_OK) {
        *mark = (ew_mark){.seconds = NAN, .cpu_seconds = NAN};
        for (size_t i = 0; i < EW_MOST_SENSORS; i++)
            mark->joules[i] = NAN;
        return;
    }
    if (fresh && meter->running)
        ew_meter_update(meter, true);
    *mark = meter->latest;
    pthread_mutex_unlock(&meter->lock);
}

void ew_meter_mark(ew_meter *meter, ew_mark *mark) {
    give_mark(meter, true, mark);
}

void ew_meter_latest(ew_meter *meter, ew_mark *mark) {
    give_mark(meter, false, mark);
}
