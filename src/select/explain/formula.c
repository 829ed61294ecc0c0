/* Undoes the scaling of the frozen linear model, so that it reads the table's own values. */
#include "select/explain/explain.h"
#include "select/models/linear.h"

/* Writes a column's coefficient for each score of the formula. */
static void read_column(const ew_saved_model *saved, uint32_t positive, size_t column,
                        double *weights) {
    const ew_linear_model *model = saved->models[EW_MODEL_LINEAR];
    uint32_t outputs = ew_outputs_for(model->classes);
    const float *own = model->coefficients + column * outputs;
    if (!model->classes)
        weights[0] = model->spread * own[0];
    else if (saved->table.classes == 2)
        weights[0] = saved->class_codes[1] + 1 == positive ? own[0] : -own[0];
    else /* of two classes that are present, the first has the score 0 */
        for (uint32_t output = 0; output < outputs; output++)
            weights[saved->class_codes[model->classes - outputs + output]] = own[output];
}

static ew_term start_term(const ew_saved_model *saved, size_t place, uint32_t dimension) {
    ew_scale scale = saved->scaler.scales[place];
    if (saved->table.levels[place])
        return (ew_term){
            .level = dimension, .high = 1, .missing = scale.centre == (float)dimension};
    double fill = scale.factor > 0 ? (double)saved->scaler.fills[place] / scale.factor : 0;
    return (ew_term){
        .level = EW_NO_LEVEL, .low = scale.low, .high = scale.high, .missing = scale.centre + fill};
}

/* The floor of the logarithm joins the lower bound, so that a reader needs no further constant. */
static void note_transform(const ew_transformation *transformation, ew_term *term) {
    term->transformed = ew_transforms(transformation, term->feature);
    if (term->transformed && transformation->kind == EW_TRANSFORM_LOG)
        term->low = fmax(term->low, ilogbf(transformation->floors[term->feature]));
}

bool ew_write_formula(const ew_scope *scope, const ew_saved_model *saved, ew_arena *arena,
                      ew_selection *selection) {
    const ew_transformation *transformation = &scope->source->transformation;
    uint32_t positive = scope->options->positive;
    const ew_linear_model *model = saved->models[EW_MODEL_LINEAR];
    if (!model || saved->confounders.features)
        return true;
    size_t count = 0, scores = saved->table.classes > 2 ? saved->table.classes : 1;
    for (size_t i = 0; i < saved->table.features; i++)
        count += ew_feature_dimensions(&saved->table, i);
    ew_formula *formula = ew_arena_allocate(arena, 1, sizeof *formula);
    ew_term *term = ew_arena_allocate(arena, count, sizeof *term);
    double *intercepts = ew_arena_allocate(arena, (count + 1) * scores, sizeof *intercepts);
    if (!formula || !term || !intercepts)
        return false;
    *formula = (ew_formula){.scores = (uint32_t)scores,
                            .intercepts = intercepts,
                            .term_count = count,
                            .terms = term,
                            .added_cpm = transformation->prior};
    for (size_t k = 0; scores > 1 && k < scores; k++) /* for a class that no row had */
        intercepts[k] = -INFINITY;
    if (scores > 1)
        intercepts[saved->class_codes[0]] = 0;
    read_column(saved, positive, 0, intercepts);
    intercepts[0] += model->centre;
    for (size_t place = 0, column = 1; place < saved->table.features; place++) {
        ew_scale scale = saved->scaler.scales[place];
        for (uint32_t d = 0; d < ew_feature_dimensions(&saved->table, place); d++, term++) {
            double *weights = intercepts + column * scores;
            read_column(saved, positive, column++, weights);
            *term = start_term(saved, place, d);
            term->feature = selection->selected->features[place];
            term->weights = weights;
            note_transform(transformation, term);
            for (size_t k = 0; k < scores; k++) {
                weights[k] *= scale.factor;
                intercepts[k] -= term->level == EW_NO_LEVEL ? weights[k] * scale.centre : 0;
            }
        }
    }
    selection->formula = formula;
    return true;
}
