#include "evowatt/search.h"

const char *ew_stop_name(ew_stop stop) {
    static const char *const names[] = {"evaluations", "time",   "stall",      "exhausted",
                                        "interrupted", "target", "generations"};
    return stop <= EW_STOP_GENERATIONS ? names[stop] : "unknown";
}
