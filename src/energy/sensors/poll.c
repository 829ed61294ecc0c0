/* Turns a sensor's readings into joules that only rise. */
#include <math.h>

#include "energy/sensors/sensor.h"

/* What a socket or card draws at most, which tells a wrap from a reset. */
static const double MOST_WATTS = 2000;
/* Far beyond any device and any node, yet below the 65,535 W of a register that is all ones. */
static const double ABSURD_DEVICE_WATTS = 1e4, ABSURD_NODE_WATTS = 5e4;
/* A process that was suspended for longer knows nothing of the power meanwhile. */
static const double LONGEST_PAUSE_SECONDS = 30;
/* The last watts stand in for a failed reading for this long. */
static const double LONGEST_HOLD_SECONDS = 2;
enum { ATTEMPTS = 3 };

static bool try_to_read(ew_sensor *sensor, uint64_t *count) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++)
        if (sensor->read(sensor, count) == 0)
            return true;
    return false;
}

double ew_sensor_safe_seconds(const ew_sensor *sensor) {
    return sensor->range ? (double)sensor->range / sensor->per_unit / MOST_WATTS : INFINITY;
}

static double absurd_watts(const ew_sensor *sensor) {
    return sensor->report.parts == EW_PART_ALL ? ABSURD_NODE_WATTS : ABSURD_DEVICE_WATTS;
}

bool ew_sensor_is_possible(const ew_sensor *sensor, uint64_t count) {
    return sensor->report.sampled ? (double)count / sensor->per_unit < absurd_watts(sensor)
                                  : count <= (sensor->range ? sensor->range : INT64_MAX);
}

void ew_sensor_start(ew_sensor *sensor, double now) {
    bool answered = try_to_read(sensor, &sensor->last);
    sensor->unknown = !ew_sensor_is_possible(sensor, sensor->last);
    sensor->faults = sensor->unknown || (!answered && !sensor->report.sampled);
    sensor->counts = 0;
    sensor->read_at = sensor->polled_at = now;
}

/* A counter also falls when it is reset, which taken for a wrap implies an absurd power. */
static bool step_counter(ew_sensor *sensor, uint64_t count, double seconds) {
    bool wrapped = count < sensor->last;
    if (seconds > fmax(LONGEST_PAUSE_SECONDS, ew_sensor_safe_seconds(sensor)) ||
        (wrapped && sensor->range < sensor->last))
        return false;
    double step = (double)(wrapped ? sensor->range - sensor->last + count : count - sensor->last);
    if (step / sensor->per_unit > (wrapped ? MOST_WATTS : absurd_watts(sensor)) * fmax(1, seconds))
        return false;
    sensor->counts += step;
    return true;
}

/* An impossible reading is bridged like a failed one, but no window may start or end on it. */
double ew_sensor_poll(ew_sensor *sensor, double now) {
    uint64_t count;
    bool answered = try_to_read(sensor, &count);
    bool impossible = answered && !ew_sensor_is_possible(sensor, count);
    answered &= !impossible;
    if (!answered)
        count = sensor->last;
    double unknown_for = now - sensor->read_at;
    if (sensor->unknown) {
        sensor->faults++;
        sensor->unknown = !answered;
    } else if (sensor->report.sampled) {
        sensor->counts += ((double)sensor->last + (double)count) / 2 * (now - sensor->polled_at);
        sensor->faults += unknown_for > (answered ? LONGEST_PAUSE_SECONDS : LONGEST_HOLD_SECONDS);
    } else if (answered) {
        sensor->faults += !step_counter(sensor, count, unknown_for);
    }
    sensor->last = count;
    sensor->polled_at = now;
    sensor->read_at = answered ? now : sensor->read_at;
    return answered || (sensor->report.sampled && !impossible) ? sensor->counts / sensor->per_unit
                                                               : NAN;
}
