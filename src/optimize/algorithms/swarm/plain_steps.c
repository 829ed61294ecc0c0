#define EW_PLAIN
#include "optimize/algorithms/swarm/steps.h"
