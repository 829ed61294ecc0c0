/* The worker model of the balancer and the dispatcher: a time that is a line in the work. */
#ifndef EW_BALANCE_LINE_H
#define EW_BALANCE_LINE_H

#include <stddef.h>

typedef struct ew_line {
    double latency;  /* seconds before any work is done */
    double per_work; /* seconds for each unit; positive */
} ew_line;

static inline double ew_line_seconds(ew_line line, double work) {
    return line.latency + work * line.per_work;
}

/* What is done by then; negative before the latency has passed. */
static inline double ew_line_work(ew_line line, double seconds) {
    return (seconds - line.latency) / line.per_work;
}

/* When the workers would end `work`, if it could be cut anywhere and all ended together. Like water
 * in a basin, the level leaves out each worker that could not start before it. Infinite for none.
 */
double ew_lines_level(const ew_line *lines, size_t count, double work);

#endif
