#include "base/timeline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static bool grow(ew_timeline *timeline) {
    size_t capacity = ew_min(timeline->most_rows, 2 * timeline->capacity + 64);
    double *grown = capacity > timeline->capacity
                        ? realloc(timeline->numbers, capacity * timeline->width * sizeof *grown)
                        : NULL;
    if (grown) {
        timeline->numbers = grown;
        timeline->capacity = capacity;
    }
    return grown;
}

static void thin(ew_timeline *timeline) {
    timeline->count /= 2;
    for (size_t i = 0; i < timeline->count; i++)
        memcpy(ew_timeline_row(timeline, i), ew_timeline_row(timeline, 2 * i + 1),
               timeline->width * sizeof(double));
    timeline->spacing = fmax(timeline->spacing, *ew_timeline_row(timeline, timeline->count - 1) /
                                                    (double)timeline->count);
}

void ew_timeline_offer(ew_timeline *timeline, const double *row, bool last) {
    double latest = timeline->count ? *ew_timeline_row(timeline, timeline->count - 1) : 0;
    if (!last && *row - latest < timeline->spacing)
        return;
    /* A very short step would show the sensors' ticks and not the power. */
    if (last && timeline->count &&
        *row - latest < fmax(timeline->spacing, latest / (double)timeline->count / 2))
        timeline->count--;
    if (timeline->count == timeline->capacity && !grow(timeline)) {
        if (timeline->count < 2)
            return;
        thin(timeline);
    }
    memcpy(ew_timeline_row(timeline, timeline->count++), row, timeline->width * sizeof *row);
}

void ew_timeline_free(ew_timeline *timeline) {
    free(timeline->numbers);
    *timeline = (ew_timeline){0};
}
