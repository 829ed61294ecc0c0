#include "balance/line.h"

#include <math.h>
#include <stdint.h>

double ew_lines_level(const ew_line *lines, size_t count, double work) {
    double level = INFINITY;
    for (size_t before = SIZE_MAX;;) {
        double rate = 0, head_start = 0;
        size_t active = 0;
        for (size_t i = 0; i < count; i++)
            if (lines[i].latency < level) {
                double own_rate = 1 / lines[i].per_work;
                rate += own_rate;
                head_start += lines[i].latency * own_rate;
                active++;
            }
        if (active == 0 || active >= before)
            return level;
        level = (work + head_start) / rate;
        before = active;
    }
}
