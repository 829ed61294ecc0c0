#define EW_PLAIN
#include "optimize/objectives/solvers.h"
