#define EW_PLAIN
#include "optimize/problems/solvers.h"
