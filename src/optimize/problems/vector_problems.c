#include "optimize/problems/solvers.h"
