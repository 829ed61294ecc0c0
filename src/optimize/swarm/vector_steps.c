#include "optimize/swarm/steps.h"
