/* The lists of --bounds, --start and --integers, a line each, and a search of what they give. */
#include <stdlib.h>
#include <string.h>

#include "cli/optimize/variables.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = strndup((const char *)bytes, size), *rest = text;
    const char *bounds = strsep(&rest, "\n"), *start = strsep(&rest, "\n"), *integers = rest;
    ew_optimize_problem problem = {.variables = (uint32_t)count_items(bounds)};
    ew_optimize_options options = ew_optimize_defaults();
    ew_optimizer *optimizer = NULL;
    ew_arena arena = {0};
    const double *points = NULL;
    size_t count = 0;
    options.start_count = start != NULL;
    if (problem.variables < 9 &&
        read_variables(bounds, integers, &problem, &arena, NULL) == EW_OK &&
        (!start || read_numbers("", start, problem.variables, "", problem.described, &arena,
                                &options.starts, NULL) == EW_OK) &&
        ew_optimizer_new(NULL, &problem, &options, &optimizer, NULL) == EW_OK)
        ew_optimizer_ask(optimizer, &points, &count, NULL);
    for (size_t i = 0; i < count * problem.variables; i++)
        if (!(points[i] >= problem.lower[i % problem.variables] &&
              points[i] <= problem.upper[i % problem.variables]))
            abort();
    ew_optimizer_free(optimizer);
    ew_arena_free(&arena);
    free(text);
    return 0;
}
