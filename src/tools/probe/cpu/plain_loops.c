#define EW_PLAIN
#include "tools/probe/cpu/loop_bodies.h"
