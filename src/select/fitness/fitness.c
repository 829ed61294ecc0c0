/* The registry of fitnesses, and the scoring of one subset of a view on the CPU. */
#include "select/fitness/fitness.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"

static const ew_fitness_type *const TYPES[] = {
    [EW_FITNESS_MARGIN] = &ew_margin_fitness,         [EW_FITNESS_ERROR] = &ew_error_fitness,
    [EW_FITNESS_REGRESSION] = &ew_regression_fitness, [EW_FITNESS_KMEANS] = &ew_kmeans_fitness,
    [EW_FITNESS_LINEAR] = &ew_linear_fitness,         [EW_FITNESS_RIDGE] = &ew_ridge_fitness};
enum { KINDS = sizeof TYPES / sizeof(ew_fitness_type *) };

const ew_fitness_type *ew_fitness_type_of(ew_fitness kind) {
    return (size_t)kind < KINDS ? TYPES[kind] : NULL;
}

const char *ew_fitness_name(ew_fitness fitness) {
    const ew_fitness_type *type = ew_fitness_type_of(fitness);
    return type ? type->name : fitness == EW_FITNESS_AUTO ? "auto" : "unknown";
}

ew_status ew_fitness_from_name(const char *name, ew_fitness *fitness, ew_error *error) {
    char known[128] = "";
    for (*fitness = EW_FITNESS_AUTO; (size_t)*fitness < KINDS; ++*fitness) {
        if (strcasecmp(name, ew_fitness_name(*fitness)) == 0)
            return EW_OK;
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "",
                 ew_fitness_name(*fitness));
    }
    *fitness = EW_FITNESS_AUTO;
    return EW_FAIL(error, EW_BAD_INPUT, "there is no fitness '%s'; use one of %s", name, known);
}

uint32_t ew_view_count_dimensions(const ew_view *view, const uint32_t *features, uint32_t count) {
    if (!view->first_dimension)
        return count;
    uint32_t dimensions = 0;
    for (uint32_t i = 0; i < count; i++)
        dimensions += view->first_dimension[features[i] + 1] - view->first_dimension[features[i]];
    return dimensions;
}

uint32_t ew_view_count_columns(const ew_view *view, const uint32_t *features, uint32_t count) {
    uint32_t columns = view->columns ? 0 : count;
    for (uint32_t i = 0; view->columns && i < count; i++)
        columns += view->columns[features[i]];
    return columns;
}

const uint32_t *ew_view_list_dimensions(const ew_view *view, const uint32_t *features,
                                        uint32_t count, uint32_t *room) {
    if (!view->first_dimension)
        return features;
    uint32_t *next = room;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t d = view->first_dimension[features[i]];
             d < view->first_dimension[features[i] + 1]; d++)
            *next++ = d;
    return room;
}

double ew_mean_loss(int64_t total, uint32_t rows) {
    return (double)total / EW_LOSS_UNIT / rows;
}

double ew_weigh_losses(const ew_view *view, const ew_kernels *kernels, const float *losses) {
    uint32_t rows = view->rows.count;
    return ew_mean_loss(kernels->total(losses, ew_view_row(view, EW_WEIGHT_ROW), rows), rows);
}

bool ew_view_score(const ew_view *view, const uint32_t *features, uint32_t count,
                   ew_workspace *workspace, ew_fitness_value *value) {
    ew_dimensions dimensions = {.count = ew_view_count_dimensions(view, features, count),
                                .features = ew_view_count_columns(view, features, count)};
    size_t floats = view->type->scratch_floats(view, dimensions.count);
    float *scratch = ew_workspace_scratch(workspace, (floats + dimensions.count) * sizeof(float));
    if (!scratch)
        return false;
    dimensions.list =
        ew_view_list_dimensions(view, features, count, (uint32_t *)(scratch + floats));
    *value = view->type->score(view, ew_kernels_for(workspace->isa), dimensions, scratch);
    return true;
}
