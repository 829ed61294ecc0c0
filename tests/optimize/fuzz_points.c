/* Reads the input as a file of points. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "evowatt/io.h"
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    memory_file file = memory_file_make(bytes, size);
    ew_point_list points;
    ew_error error;
    if (ew_points_read(file.path, size % 3, &points, &error) != EW_OK)
        require_showable(error.message);
    else if (points.count == 0 || (size % 3 && points.variables != size % 3))
        abort();
    for (size_t i = 0; i < points.count * points.variables; i++)
        if (!isfinite(points.values[i]))
            abort();
    free(points.values);
    close(file.descriptor);
    return 0;
}
