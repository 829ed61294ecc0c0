#define EW_PLAIN
#include "optimize/numeric/bodies.h"
