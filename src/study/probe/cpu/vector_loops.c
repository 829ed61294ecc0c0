#include "study/probe/cpu/loop_bodies.h"
