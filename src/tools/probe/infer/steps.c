#include "tools/probe/infer/steps.h"

#include <math.h>

/* A curve is flat where it gains at most FLAT as the size grows by REACH. A plateau is flat for
 * most of an octave. Levels differ by at least STEP; less is a TLB, or the far half of a cache. */
static const double FLAT = 1.2, REACH = 1.5, OCTAVE = 1.9, STEP = 2;

/* A larger array is never faster, so what later points beat is noise. But a difference of two times
 * can also come out low, so a point takes the second least from the one before it on. */
static ew_probe_curve cleaned(const ew_probe_curve *raw) {
    ew_probe_curve clean = *raw;
    double least = raw->ns[raw->count - 1], second = INFINITY;
    for (size_t i = raw->count - 1; i > 0; i--) {
        second = fmin(second, fmax(least, raw->ns[i - 1]));
        least = fmin(least, raw->ns[i - 1]);
        clean.ns[i] = second;
    }
    clean.ns[0] = fmin(raw->ns[0], second);
    return clean;
}

/* The last point of the flat stretch that starts here; `first` itself if there is none. */
static size_t end_of_flat(const ew_probe_curve *curve, size_t first) {
    size_t last = first;
    for (size_t from = first, to = first; to < curve->count; to++) {
        for (; curve->bytes[to] >= REACH * curve->bytes[from]; from++) {
            if (curve->ns[to] > FLAT * curve->ns[from])
                return last;
            last = to;
        }
    }
    return last;
}

/* A curve that has doubled since its last plateau gets its end as another. */
static size_t find_plateaus(const ew_probe_curve *curve, double heights[EW_PROBE_LEVELS + 1]) {
    size_t count = 0;
    for (size_t first = 0; first < curve->count && count <= EW_PROBE_LEVELS; first++) {
        size_t last = end_of_flat(curve, first);
        if (curve->bytes[last] < OCTAVE * curve->bytes[first])
            continue;
        double height = curve->ns[(first + last) / 2];
        if (count == 0 || height >= STEP * heights[count - 1])
            heights[count++] = height;
        first = last;
    }
    double end = curve->ns[curve->count - 1];
    if (count > 0 && count <= EW_PROBE_LEVELS && end >= STEP * heights[count - 1])
        heights[count++] = end;
    return count;
}

static size_t last_below(const ew_probe_curve *curve, double ns) {
    size_t last = 0;
    while (last + 2 < curve->count && curve->ns[last + 1] <= ns)
        last++;
    return last;
}

size_t ew_find_steps(const ew_probe_curve *curve, ew_step steps[EW_PROBE_LEVELS]) {
    if (curve->count < 3)
        return 0;
    ew_probe_curve clean = cleaned(curve);
    double heights[EW_PROBE_LEVELS + 1];
    size_t plateaus = find_plateaus(&clean, heights);
    for (size_t i = 0; i + 1 < plateaus; i++) {
        /* A tall climb may hide a level too small to show, so its start is judged by the foot. */
        double foot = heights[i], climb = heights[i + 1] - foot, start = fmin(climb, 4 * foot);
        steps[i] = (ew_step){foot,
                             heights[i + 1],
                             clean.bytes[last_below(&clean, foot + 0.25 * start)],
                             {clean.bytes[last_below(&clean, foot + 0.1 * start)],
                              clean.bytes[last_below(&clean, foot + 0.7 * climb) + 1]}};
    }
    return plateaus ? plateaus - 1 : 0;
}
