/* Times loads and arithmetic for `evowatt probe`; order.h lists the tasks. */
#include "kernels/probe/loads.h"

#include "kernels/probe/tasks.h"
