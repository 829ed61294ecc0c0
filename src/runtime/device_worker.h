/* The thread that feeds one device. */
#ifndef EW_RUNTIME_DEVICE_WORKER_H
#define EW_RUNTIME_DEVICE_WORKER_H

#include "runtime/dispatcher.h"

/* Gives the device a slot and starts its thread, which opens it. Needs the dispatcher's lock. */
ew_status ew_device_worker_start(ew_dispatcher *dispatcher, const ew_device_info *info, bool named,
                                 ew_error *error);

/* Ends all devices' threads and the one that looks for devices, if any. Returns false if one was
 * left behind inside a driver. Call it without the lock. */
bool ew_device_workers_stop(ew_dispatcher *dispatcher, const pthread_t *discoverer);

#endif
