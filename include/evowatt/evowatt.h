/* Includes all the headers of libevowatt. It leaves out those of libevowatt_io, which say so at
 * their top, and balance_mpi.h, which needs MPI. */
#ifndef EVOWATT_H
#define EVOWATT_H

#include "evowatt/apply.h"
#include "evowatt/autotuner.h"
#include "evowatt/balance.h"
#include "evowatt/clocks.h"
#include "evowatt/codestat.h"
#include "evowatt/columns.h"
#include "evowatt/devices.h"
#include "evowatt/mapping.h"
#include "evowatt/meter.h"
#include "evowatt/model_file.h"
#include "evowatt/objective.h"
#include "evowatt/optimize.h"
#include "evowatt/plan.h"
#include "evowatt/planning.h"
#include "evowatt/probe.h"
#include "evowatt/runtime.h"
#include "evowatt/schedule.h"
#include "evowatt/search.h"
#include "evowatt/select.h"
#include "evowatt/status.h"
#include "evowatt/table.h"
#include "evowatt/totals.h"
#include "evowatt/tune.h"
#include "evowatt/world.h"

#endif
