#define EW_PLAIN
#include "optimize/swarm/steps.h"
