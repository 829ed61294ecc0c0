#define EW_PLAIN
#include "study/probe/cpu/loop_bodies.h"
