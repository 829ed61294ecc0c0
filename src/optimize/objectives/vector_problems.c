#include "optimize/objectives/solvers.h"
