#include "evowatt/search.h"

const char *ew_stop_name(ew_stop stop) {
    static const char *const names[] = {"evaluations", "time", "stall", "exhausted", "interrupted"};
    return stop <= EW_STOP_INTERRUPTED ? names[stop] : "unknown";
}
