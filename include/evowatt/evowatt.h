/* All of libevowatt. The file readers are in evowatt/io.h and libevowatt_io. */
#ifndef EVOWATT_H
#define EVOWATT_H

#include "evowatt/balance.h"
#include "evowatt/clocks.h"
#include "evowatt/devices.h"
#include "evowatt/meter.h"
#include "evowatt/optimize.h"
#include "evowatt/plan.h"
#include "evowatt/planning.h"
#include "evowatt/runtime.h"
#include "evowatt/schedule.h"
#include "evowatt/select.h"
#include "evowatt/status.h"
#include "evowatt/table.h"

#endif
