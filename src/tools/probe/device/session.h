/* The probe's kernel on an open device. After a failure every call does nothing. */
#ifndef EW_TOOLS_PROBE_DEVICE_SESSION_H
#define EW_TOOLS_PROBE_DEVICE_SESSION_H

#include "evowatt/probe.h"
#include "kernels/probe/order.h"
#include "runtime/device.h"
#include "tools/probe/chaser.h"

/* One size for all, since a driver for the CPU compiles each anew. */
enum { EW_PROBE_LANES = EW_MOST_GROUP_SIZE };

extern const char ew_probe_text[];

typedef struct ew_probe_session {
    const ew_device_info *info;
    void *handle;
    size_t bytes; /* of the array */
    ew_status status;
    ew_error *error;
    ew_record passes;
    bool launched;
    uint32_t description[EW_DESCRIPTION];
    double empty_seconds; /* the least that a timed pass takes */
    double hertz;         /* of the cycle counter; 0 without one */
    ew_record times;      /* floats, of the last trace */
} ew_probe_session;

/* Start from zero, with the info, the bytes and the error set. Close it even after a failure. */
void ew_session_open(ew_probe_session *session);
void ew_session_close(ew_probe_session *session);

/* Adds a pass to the next launch. It is valid until the next call, and NULL after a failure. */
ew_pass *ew_session_add(ew_probe_session *session, ew_probe_order order, size_t groups, bool timed);
/* Runs the passes. The output lasts until the next launch, and is NULL after a failure. */
const uint32_t *ew_session_launch(ew_probe_session *session, ew_walk walk, size_t output_words);
/* The least seconds of the last launch's passes `first`, `first + step` and so on, if timed. */
double ew_session_least(const ew_probe_session *session, size_t first, size_t step);
/* The least seconds of several runs of one pass, without those of an empty one; INFINITY after a
 * failure. */
double ew_session_time(ew_probe_session *session, ew_probe_order order, size_t groups);

ew_chaser ew_session_chaser(ew_probe_session *session);

#endif
