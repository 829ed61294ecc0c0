#include "tools/probe/cpu/loop_bodies.h"
