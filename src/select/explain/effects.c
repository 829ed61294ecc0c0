/* Each selected feature's own effect, and a sample of its values. */
#include <stdlib.h>

#include "select/explain/explain.h"
#include "select/rows/folds.h"

enum { LEAST_ROWS = 4, SHOWN_ROWS = 500, SHOWN_FEATURES = 50 };

typedef struct measurer {
    const ew_problem *problem;
    const ew_scaler *scaler;
    uint32_t positive; /* as in the options */
    ew_row_list all;
    float *scaled_target, *raw, *adjusted; /* by row */
    /* Of the rows in which the present feature has a value. */
    ew_row_list known;
    double *values, *targets;
    double *sums; /* scratch, by unit or class */
    ew_arena memory;
} measurer;

static double indicate(float value, uint32_t level) {
    return level == EW_NO_LEVEL ? value : (double)(value == (float)level);
}

static void list_values(measurer *work, uint32_t level, bool adjusted) {
    work->known.count = 0;
    for (uint32_t row = 0; row < work->all.count; row++) {
        if (isnan(work->raw[row]))
            continue;
        work->values[work->known.count] =
            adjusted ? work->adjusted[row] : indicate(work->raw[row], level);
        work->targets[work->known.count] = work->problem->table->target[row];
        work->known.rows[work->known.count++] = row;
    }
}

/* Returns the class of the highest mean. A class without values has NaN. */
static uint32_t find_means(const measurer *work, double *means) {
    uint32_t classes = work->problem->table->classes, highest = 0;
    memset(work->sums, 0, classes * sizeof *work->sums);
    memset(means, 0, classes * sizeof *means);
    for (uint32_t i = 0; classes && i < work->known.count; i++) {
        work->sums[(size_t)work->targets[i]]++;
        means[(size_t)work->targets[i]] += work->values[i];
    }
    for (uint32_t class = 0; class < classes; class ++) {
        means[class] = work->sums[class] > 0 ? means[class] / work->sums[class] : NAN;
        highest = means[class] > means[highest] || isnan(means[highest]) ? class : highest;
    }
    return highest;
}

/* Returns false for a constant. */
static bool standardise(const measurer *work) {
    double count = work->known.count, first = work->values[0], mean = 0, squares = 0;
    for (uint32_t i = 0; i < work->known.count; i++)
        mean += (work->values[i] -= first) / count;
    for (uint32_t i = 0; i < work->known.count; i++)
        squares += (work->values[i] - mean) * (work->values[i] - mean);
    for (uint32_t i = 0; squares > 0 && i < work->known.count; i++)
        work->values[i] = (work->values[i] - mean) / sqrt(squares / (count - 1));
    return squares > 0;
}

/* Kish's design effect: how much more the sum of the products varies by units than by rows. */
static double design_effect(const measurer *work, uint32_t class) {
    const ew_problem *problem = work->problem;
    double count = work->known.count, share = 0, mean = 0, by_rows = 1e-300, by_units = 0;
    for (uint32_t i = 0; i < work->known.count; i++)
        share += (work->targets[i] == class) / count;
    for (uint32_t i = 0; i < work->known.count; i++) {
        work->values[i] *= ew_has_classes(problem) ? (work->targets[i] == class) - share
                                                   : work->scaled_target[work->known.rows[i]];
        mean += work->values[i] / count;
    }
    memset(work->sums, 0, problem->unit_count * sizeof *work->sums);
    for (uint32_t i = 0; i < work->known.count; i++) {
        work->sums[problem->units[work->known.rows[i]]] += work->values[i] - mean;
        by_rows += (work->values[i] - mean) * (work->values[i] - mean);
    }
    for (uint32_t unit = 0; unit < problem->unit_count; unit++)
        by_units += work->sums[unit] * work->sums[unit];
    return fmax(1, by_units / by_rows);
}

/* Sets all but the means. The strength is the size of the effect over its error. */
static bool measure(measurer *work, ew_effect *effect, double *room, double *strength) {
    const ew_problem *problem = work->problem;
    bool adjusted = problem->table->confounders != NULL, two = problem->table->classes == 2;
    if (adjusted)
        ew_scale_dimension(work->scaler, effect->feature,
                           effect->level == EW_NO_LEVEL ? 0 : effect->level, work->all,
                           work->adjusted);
    list_values(work, effect->level, adjusted);
    effect->highest_in = find_means(work, room);
    effect->size = EW_NO_ESTIMATE;
    *strength = 0;
    if (work->known.count < LEAST_ROWS || !standardise(work))
        return true;
    ew_observations feature = {work->known.count, work->values, work->targets,
                               two ? work->positive - 1 : effect->highest_in};
    ew_measure found;
    if (!problem->target->measure(&feature, &found))
        return false;
    if (!isfinite(found.value))
        return true;
    if (problem->unit_count < work->all.count)
        found.variance *= design_effect(work, feature.class);
    effect->size = ew_effect_estimate(problem->target, found);
    effect->direction = problem->table->classes > 2 ? 0 : (found.value > 0) - (found.value < 0);
    *strength = fabs(found.value) / sqrt(found.variance);
    return true;
}

static bool describe(measurer *work, uint32_t feature, ew_arena *arena, ew_effect *best,
                     double *strength) {
    const ew_table *table = work->problem->table;
    uint32_t levels = ew_feature_levels(table, feature);
    double *means = ew_arena_allocate(arena, table->classes, sizeof *means);
    ew_gather_values(table, feature, work->all, work->raw);
    *strength = -1;
    /* Of two categories, each is as strong as the other. */
    for (uint32_t level = levels == 2; level < ew_max(1, levels); level++) {
        ew_effect own = {.feature = feature, .level = levels ? level : EW_NO_LEVEL};
        double own_strength;
        if (!means || !measure(work, &own, means, &own_strength))
            return false;
        if (own_strength > *strength) {
            *best = own;
            *strength = own_strength;
        }
    }
    list_values(work, best->level, false);
    find_means(work, means);
    best->means = table->classes ? means : NULL;
    return true;
}

static bool start(measurer *work) {
    const ew_problem *problem = work->problem;
    size_t rows = problem->table->rows;
    ew_arena *memory = &work->memory;
    work->all = (ew_row_list){ew_count_up(memory, rows), (uint32_t)rows};
    work->known.rows = ew_arena_allocate(memory, rows, sizeof(uint32_t));
    work->scaled_target = ew_floats(memory, rows);
    work->raw = ew_floats(memory, rows);
    work->adjusted = ew_floats(memory, rows);
    work->values = ew_arena_allocate(memory, rows, sizeof(double));
    work->targets = ew_arena_allocate(memory, rows, sizeof(double));
    work->sums = ew_arena_allocate(memory, ew_max(rows, problem->table->classes), sizeof(double));
    return work->all.rows && work->known.rows && work->scaled_target && work->raw &&
           work->adjusted && work->values && work->targets && work->sums &&
           ew_scale_target(problem, work->all, work->scaled_target);
}

static bool list_effects(measurer *work, ew_arena *arena, ew_selection *selection) {
    const ew_front_point *panel = selection->selected;
    ew_effect *found = ew_arena_allocate(&work->memory, panel->size, sizeof *found);
    ew_effect *sorted = ew_arena_allocate(arena, panel->size, sizeof *sorted);
    ew_sort_item *order = ew_arena_allocate(&work->memory, 2 * panel->size, sizeof *order);
    if (!found || !sorted || !order)
        return false;
    for (uint32_t i = 0; i < panel->size; i++) {
        double strength;
        if (!describe(work, panel->features[i], arena, &found[i], &strength))
            return false;
        order[i] = (ew_sort_item){~ew_sort_key64(strength), i};
    }
    ew_sort(order, order + panel->size, panel->size);
    for (size_t i = 0; i < panel->size; i++)
        sorted[i] = found[order[i].index];
    selection->effects = sorted;
    selection->effect_count = panel->size;
    ew_member *members = (ew_member *)selection->members;
    for (ew_member *member = members; member < members + panel->group_count; member++) {
        ew_feature_list own = ew_item_features(work->problem, &member->group);
        for (size_t i = 0; i < panel->size && !member->effect; i++)
            for (size_t k = 0; k < own.count; k++)
                member->effect = own.features[k] == sorted[i].feature ? &sorted[i] : member->effect;
    }
    return true;
}

/* A confirmed feature need not be in the panel. */
static bool list_confirmed(measurer *work, ew_arena *arena, ew_selection *selection) {
    ew_effect *found = ew_arena_allocate(arena, selection->confirmed_count, sizeof *found);
    double strength;
    for (size_t i = 0; found && i < selection->confirmed_count; i++)
        if (!describe(work, selection->confirmed[i], arena, &found[i], &strength))
            return false;
    selection->confirmed_effects = found;
    return found != NULL;
}

/* Each member's strongest feature comes before any second one of a group. */
static void list_shown(const ew_selection *selection, uint32_t *features, size_t wanted) {
    size_t count = 0;
    for (int first = 1; first >= 0; first--) {
        for (size_t i = 0; i < selection->effect_count && count < wanted; i++) {
            bool leads = false;
            for (size_t k = 0; k < selection->selected->group_count && !leads; k++)
                leads = selection->members[k].effect == &selection->effects[i];
            if (leads == first)
                features[count++] = selection->effects[i].feature;
        }
    }
}

static bool sample_values(const measurer *work, ew_arena *arena, ew_selection *selection) {
    size_t count = ew_min(selection->effect_count, SHOWN_FEATURES);
    uint32_t *features =
        ew_arena_allocate(arena, count + 2 * selection->pair_count, sizeof *features);
    ew_row_list sample;
    if (!features ||
        !ew_sample_rows(work->problem, work->all, SHOWN_ROWS, 0, EW_FOR_TEST_ROWS, &sample))
        return false;
    list_shown(selection, features, count);
    for (size_t i = 0; i < 2 * selection->pair_count; i++) {
        size_t place = 0;
        features[count] = selection->pairs[i / 2].features[i % 2];
        while (features[place] != features[count])
            place++;
        count += place == count;
    }
    uint32_t *rows = ew_arena_allocate(arena, sample.count, sizeof *rows);
    float *values = ew_floats(arena, count * sample.count);
    for (size_t i = 0; rows && values && i < count; i++)
        ew_gather_values(work->problem->table, features[i], sample, values + i * sample.count);
    if (rows)
        memcpy(rows, sample.rows, sample.count * sizeof *rows);
    selection->values = (ew_panel_values){.row_count = sample.count,
                                          .feature_count = count,
                                          .rows = rows,
                                          .features = features,
                                          .values = values};
    free(sample.rows);
    return rows && values;
}

bool ew_describe_effects(const ew_scope *scope, const ew_scaler *scaler, ew_arena *arena,
                         ew_selection *selection) {
    measurer work = {
        .problem = scope->problem, .scaler = scaler, .positive = scope->options->positive};
    bool done = start(&work) && list_effects(&work, arena, selection) &&
                list_confirmed(&work, arena, selection) && sample_values(&work, arena, selection);
    ew_arena_free(&work.memory);
    return done;
}
