#include "optimize/numeric/bodies.h"
