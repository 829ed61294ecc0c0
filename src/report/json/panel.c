#include "report/json/panel.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/strings/text.h"
#include "report/json/scores.h"

static json_t *figures_json(const double *values, size_t count) {
    json_t *list = values ? json_array() : json_null();
    for (size_t i = 0; values && i < count; i++)
        ew_json_push(&list, ew_json_figure(values[i]));
    return list;
}

json_t *ew_json_effect(const ew_dataset *dataset, const ew_effect *effect) {
    json_t *own = json_pack(
        "{ss ss? ss? ss? so}", "feature", ew_dataset_feature_name(dataset, effect->feature),
        "category", ew_dataset_category_name(dataset, effect->feature, effect->level), "direction",
        ew_direction_name(effect), "highest_in",
        effect->means ? ew_dataset_class_name(dataset, effect->highest_in) : NULL, "means",
        figures_json(effect->means, ew_dataset_table(dataset)->classes));
    return ew_json_merge(own, ew_json_interval("effect", effect->size));
}

static json_t *bound_json(double bound) {
    return ew_json_figure(fabs(bound) < FLT_MAX ? bound : NAN);
}

static json_t *formula_json(const ew_named_selection *result) {
    const ew_formula *formula = result->selection->formula;
    if (!formula)
        return json_null();
    json_t *terms = json_array();
    for (const ew_term *term = formula->terms; term < formula->terms + formula->term_count; term++)
        ew_json_push(
            &terms,
            json_pack("{ss ss? sb so so so so}", "feature",
                      ew_dataset_feature_name(result->dataset, term->feature), "category",
                      ew_dataset_category_name(result->dataset, term->feature, term->level),
                      "transformed", term->transformed, "low", bound_json(term->low), "high",
                      bound_json(term->high), "missing", ew_json_figure(term->missing), "weights",
                      figures_json(term->weights, formula->scores)));
    return json_pack("{so so so}", "intercepts", figures_json(formula->intercepts, formula->scores),
                     "terms", terms, "added_cpm",
                     ew_json_figure(formula->added_cpm > 0 ? formula->added_cpm : NAN));
}

static json_t *values_json(const ew_named_selection *result) {
    const ew_panel_values *sample = &result->selection->values;
    const ew_table *table = ew_dataset_table(result->dataset);
    if (!sample->feature_count)
        return json_null();
    json_t *target = json_array(), *features = json_array();
    json_t *events = table->events ? json_array() : json_null();
    for (const uint32_t *row = sample->rows; row < sample->rows + sample->row_count; row++) {
        ew_json_push(&target, ew_json_figure(table->target[*row]));
        if (table->events)
            ew_json_push(&events, ew_json_count(table->events[*row]));
    }
    for (size_t i = 0; i < sample->feature_count; i++) {
        uint32_t feature = sample->features[i];
        json_t *values = json_array();
        for (size_t row = 0; row < sample->row_count; row++)
            ew_json_push(&values, ew_json_figure(sample->values[i * sample->row_count + row]));
        ew_json_push(&features,
                     json_pack("{ss sb so}", "name",
                               ew_dataset_feature_name(result->dataset, feature), "categorical",
                               table->levels && table->levels[feature], "values", values));
    }
    return json_pack("{so so so}", "target", target, "events", events, "features", features);
}

/* The number in a name such as 1050.5, nm900 or "X902 nm"; else NaN. */
static double position_in(const char *name) {
    name += strcspn(name, "0123456789");
    return ew_number_parse_any((ew_text){name, strspn(name, "0123456789.,")});
}

/* Whether the names of the numeric features hold numbers that only rise or only fall. */
static bool has_positions(const ew_named_selection *result) {
    double last = NAN;
    bool rises = true, falls = true;
    for (size_t i = 0; i < ew_dataset_table(result->dataset)->features; i++) {
        if (isnan(result->selection->spectrum[i]))
            continue;
        double own = position_in(ew_dataset_feature_name(result->dataset, i));
        rises &= !isnan(own) && !(own <= last);
        falls &= !isnan(own) && !(own >= last);
        last = own;
    }
    return rises || falls;
}

static json_t *spectrum_json(const ew_named_selection *result) {
    const ew_selection *selection = result->selection;
    if (!selection->spectrum)
        return json_null();
    json_t *positions = json_array(), *means = json_array(), *chosen = json_array();
    bool named = has_positions(result);
    for (size_t i = 0, next = 0; i < ew_dataset_table(result->dataset)->features; i++) {
        bool selected =
            next < selection->selected->size && selection->selected->features[next] == i;
        next += selected;
        if (isnan(selection->spectrum[i]))
            continue;
        ew_json_push(&positions,
                     ew_json_figure(named ? position_in(ew_dataset_feature_name(result->dataset, i))
                                          : (double)i + 1));
        ew_json_push(&means, ew_json_figure(selection->spectrum[i]));
        ew_json_push(&chosen, ew_json_count(selected));
    }
    return json_pack("{sb so so so}", "named", named, "positions", positions, "means", means,
                     "selected", chosen);
}

static json_t *effects_json(const ew_dataset *dataset, const ew_effect *effects, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        ew_json_push(&list, ew_json_effect(dataset, &effects[i]));
    return list;
}

json_t *ew_json_explanation(const ew_named_selection *result) {
    const ew_selection *own = result->selection;
    return json_pack(
        "{so so so so so}", "effects",
        effects_json(result->dataset, own->effects, own->effect_count), "confirmed_effects",
        effects_json(result->dataset, own->confirmed_effects, own->confirmed_count), "formula",
        formula_json(result), "spectrum", spectrum_json(result), "values", values_json(result));
}
