#include "evolve/numeric/bodies.h"
