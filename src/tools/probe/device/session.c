#include "tools/probe/device/session.h"

#include <math.h>
#include <string.h>

#include "base/error.h"

enum { REPEATS = 5, EMPTY_REPEATS = 40, SPIN_CYCLES = 20000000 };

_Static_assert(sizeof(ew_probe_order) == sizeof((ew_pass){0}.words), "an order is a pass's words");

ew_pass *ew_session_add(ew_probe_session *session, ew_probe_order order, size_t groups,
                        bool timed) {
    /* The last launch's passes are kept until now, for their times. */
    if (session->launched)
        session->passes.size = 0;
    session->launched = false;
    ew_pass *pass = ew_record_extend(&session->passes, sizeof *pass);
    if (!pass)
        return NULL;
    size_t shared = order.task == EW_BANKS ? sizeof(uint32_t) * EW_BANK_LANES * order.lane_step : 0;
    *pass = (ew_pass){.groups = (uint32_t)groups,
                      .group_size = EW_PROBE_LANES,
                      .shared_bytes = (uint32_t)shared,
                      .starts_clock = timed,
                      .stops_clock = timed};
    memcpy(pass->words, &order, sizeof order);
    return pass;
}

const uint32_t *ew_session_launch(ew_probe_session *session, ew_walk walk, size_t output_words) {
    const ew_device_type *type = session->info->type;
    const ew_launch launch = {.input = {walk.offsets, walk.count * sizeof *walk.offsets},
                              .output_size = output_words * sizeof(uint32_t),
                              .scratch_size = session->bytes,
                              .passes = session->passes,
                              .device = session->info};
    const void *output = NULL;
    session->launched = true;
    if (session->status == EW_OK && session->passes.failed)
        session->status = EW_FAIL_MEMORY(session->error);
    if (session->status == EW_OK)
        session->status = type->submit(session->handle, 0, &launch, session->error);
    if (session->status == EW_OK)
        session->status = type->wait(session->handle, 0, &output, session->error);
    return session->status == EW_OK ? output : NULL;
}

double ew_session_least(const ew_probe_session *session, size_t first, size_t step) {
    size_t count;
    const ew_pass *passes = ew_launch_passes(&(ew_launch){.passes = session->passes}, &count);
    double least = INFINITY;
    for (size_t i = first; i < count && session->status == EW_OK; i += step)
        least = passes[i].stops_clock ? fmin(least, passes[i].seconds) : least;
    return least;
}

double ew_session_time(ew_probe_session *session, ew_probe_order order, size_t groups) {
    for (int i = 0; i < REPEATS; i++)
        ew_session_add(session, order, groups, true);
    ew_session_launch(session, (ew_walk){0}, EW_DESCRIPTION);
    return ew_session_least(session, 0, 1) - session->empty_seconds;
}

/* Spinning also brings an idle GPU up to its clock. */
static void calibrate(ew_probe_session *session) {
    for (int i = 0; i < EMPTY_REPEATS; i++)
        ew_session_add(session, (ew_probe_order){.task = EW_DESCRIBE}, 1, true);
    const uint32_t *output = ew_session_launch(session, (ew_walk){0}, EW_DESCRIPTION);
    if (!output)
        return;
    memcpy(session->description, output, sizeof session->description);
    session->empty_seconds = ew_session_least(session, 0, 1);
    const ew_probe_order spin = {.task = EW_SPIN, .loads = SPIN_CYCLES};
    for (int i = 0; i < 4 && session->description[EW_HAS_COUNTER]; i++)
        session->hertz = fmax(session->hertz, SPIN_CYCLES / ew_session_time(session, spin, 1));
}

void ew_session_open(ew_probe_session *session) {
    const ew_device_type *type = session->info->type;
    session->status = type->open(session->info, &session->handle, session->error);
    if (session->status == EW_OK)
        session->status = type->build(session->handle, 0, ew_probe_text, session->error);
    calibrate(session);
}

void ew_session_close(ew_probe_session *session) {
    if (session->handle)
        session->info->type->close(session->handle);
    ew_record_free(&session->passes);
    ew_record_free(&session->times);
}
