/* Files of points: a row of numbers a line, between blanks, commas or semicolons. */
#ifndef EW_IO_POINTS_H
#define EW_IO_POINTS_H

#include <stddef.h>

#include "evowatt/status.h"

typedef struct ew_point_list {
    size_t count, variables;
    double *values; /* finite; the caller frees it, even after a failure */
} ew_point_list;

/* Reads `path`, or standard input for "-". With 0 `variables` the first point gives their number.
   Titles and a header above the points, empty rows and lines that start with # are skipped. */
ew_status ew_points_read(const char *path, size_t variables, ew_point_list *points,
                         ew_error *error);

#endif
