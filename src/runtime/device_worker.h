/* The thread that feeds one device. */
#ifndef EW_RUNTIME_DEVICE_WORKER_H
#define EW_RUNTIME_DEVICE_WORKER_H

#include "runtime/dispatcher.h"

/* Seats the device and starts its thread, which opens it. Needs the dispatcher's lock. */
ew_status ew_device_worker_start(ew_dispatcher *dispatcher, const ew_device_info *info, bool named,
                                 ew_error *error);

/* Ends all devices' threads; one that hangs is left behind. Call it without the lock. */
void ew_device_workers_stop(ew_dispatcher *dispatcher);

#endif
