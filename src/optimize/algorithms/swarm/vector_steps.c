#include "optimize/algorithms/swarm/steps.h"
