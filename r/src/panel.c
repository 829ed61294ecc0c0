/* Copies the effects of a panel's features, and its formula, out of the library. */
#include "glue.h"

void put_effects(SEXP list, const ew_selection *selection, size_t classes) {
    SEXP effects = put_list(list, "effects");
    for (size_t i = 0; i < selection->effect_count; i++) {
        const ew_effect *effect = &selection->effects[i];
        SEXP own = put_list(effects, NULL);
        put_indices(own, "feature", &effect->feature, 1);
        put_indices(own, "level", &effect->level, 1);
        put_indices(own, "highest_in", &effect->highest_in, 1);
        put_number(own, "direction", effect->direction);
        put_number(own, "effect", effect->size.value);
        put_number(own, "low", effect->size.low);
        put_number(own, "high", effect->size.high);
        put_doubles(own, "means", effect->means, effect->means ? classes : 0);
    }
}

void put_formula(SEXP list, const ew_formula *formula) {
    if (!formula)
        return;
    SEXP whole = put_list(list, "formula"), terms = put_list(whole, "terms");
    put_doubles(whole, "intercepts", formula->intercepts, formula->scores);
    for (size_t i = 0; i < formula->term_count; i++) {
        const ew_term *term = &formula->terms[i];
        SEXP own = put_list(terms, NULL);
        put_indices(own, "feature", &term->feature, 1);
        put_indices(own, "level", &term->level, 1);
        put_number(own, "low", term->low);
        put_number(own, "high", term->high);
        put_number(own, "missing", term->missing);
        put_doubles(own, "weights", term->weights, formula->scores);
    }
}
