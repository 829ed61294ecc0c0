#include "select/prepare/bands.h"

#include "base/error.h"
#include "select/screen/greedy.h"

/* A text feature is a group of its own, after the bands. By default a panel may hold a quarter of
 * the bands, as far as the ridge fitness takes them. */
ew_status ew_cut_bands(const ew_table *table, ew_select_options *options, ew_arena *arena,
                       ew_error *error) {
    size_t bands = options->bands, numbers = 0;
    if (!bands)
        return EW_OK;
    if (options->feature_groups.count || options->costs)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--bands makes the feature groups, so it takes no others and no --costs");
    for (size_t feature = 0; feature < table->features; feature++)
        numbers += !ew_feature_levels(table, feature);
    if (bands < 2 || bands > numbers)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--bands must be from 2 to the table's %zu numeric features", numbers);
    size_t count = bands + table->features - numbers;
    size_t *starts = ew_arena_allocate(arena, count + 1, sizeof *starts);
    uint32_t *features = ew_arena_allocate(arena, table->features, sizeof *features);
    if (!starts || !features)
        return EW_FAIL_MEMORY(error);
    for (size_t feature = 0, number = 0, text = numbers; feature < table->features; feature++)
        features[ew_feature_levels(table, feature) ? text++ : number++] = (uint32_t)feature;
    for (size_t i = 0; i <= count; i++)
        starts[i] = i <= bands ? i * numbers / bands : numbers + i - bands;
    options->feature_groups = (ew_feature_groups){count, starts, features};
    size_t most =
        ew_min(ew_divide_up(bands, 4), EW_MOST_RIDGE_DIMENSIONS / ew_divide_up(numbers, bands));
    if (!options->max_features)
        options->max_features = (uint32_t)(options->keep_count + ew_max(1, most));
    return EW_OK;
}

const double *ew_mean_spectrum(const ew_table *table, ew_arena *arena) {
    double *means = ew_arena_allocate(arena, table->features, sizeof *means);
    for (size_t feature = 0; means && feature < table->features; feature++) {
        ew_stored stored = ew_stored_values(table, feature);
        double sum = 0, known = (double)table->rows;
        for (size_t i = 0; i < stored.count; i++) {
            sum += isnan(stored.values[i]) ? 0 : stored.values[i];
            known -= isnan(stored.values[i]) ? 1 : 0;
        }
        means[feature] = ew_feature_levels(table, feature) || known == 0 ? NAN : sum / known;
    }
    return means;
}
