#define EW_PLAIN
#include "evolve/numeric/bodies.h"
