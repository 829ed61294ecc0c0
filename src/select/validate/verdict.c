#include "select/validate/verdict.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "select/validate/metrics.h"

enum { MOST_SENTENCES = 8, SENTENCE_BYTES = 200 };

static const char *const BASELINE_NAMES[EW_CONTENDERS] = {
    "the same panel", "lasso's features at the same size", "the largest allowed lasso panel",
    "the ANOVA filter's features", "all features"};

typedef struct verdict {
    const char **sentences;
    char *text;
    size_t count;
} verdict;

__attribute__((format(printf, 2, 3))) static void say(verdict *said, const char *format, ...) {
    char *text = said->text + said->count * SENTENCE_BYTES;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, SENTENCE_BYTES, format, arguments);
    va_end(arguments);
    said->sentences[said->count++] = text;
}

static const char *name_model(const ew_held_out *held_out, const ew_target_type *target,
                              const ew_model_scores *model, const char *knn) {
    return model == held_out->knn
               ? knn
               : target->model_names[model == held_out->linear ? EW_MODEL_LINEAR : EW_MODEL_BLEND];
}

static void compare_with_chance(const ew_held_out *held_out, verdict *said) {
    const ew_standing *time = held_out->time_alone, *confounders = held_out->confounders_alone;
    if (time && time->lead.low <= 0 && ew_headline(&time->scores).value > held_out->chance)
        say(said, "The selection is no better than chance, as time alone predicts as well: do not "
                  "rely on it.");
    else if (!held_out->beats_chance && confounders &&
             ew_headline(&confounders->scores).value > held_out->chance)
        say(said, "The selection is no better than chance among rows that are alike in the "
                  "confounders: do not rely on it.");
    else if (!held_out->beats_chance)
        say(said, "The selection is no better than chance on held-out rows: do not rely on it.");
    else if (confounders && confounders->lead.low <= 0)
        say(said,
            "The confounders alone predict as well, within the uncertainty, but the selection "
            "adds to them.");
    const ew_permutation_test *test = held_out->permutation;
    if (test && test->count)
        say(said, "Against %u whole reruns on shuffled targets, p = %.3g%s.", test->count,
            test->p_value,
            test->p_value * (test->count + 1) < 1.5 ? ", the lowest possible with that many" : "");
}

static void compare_with_baseline(const char *name, ew_estimate lead, verdict *said) {
    if (lead.high < 0)
        say(said, "The selection loses to %s, by %.3f.", name, -lead.value);
    else if (lead.low <= 0)
        say(said, "The selection ties with %s, within the uncertainty.", name);
    else if (lead.low > 0)
        say(said, "The selection beats %s.", name);
}

/* Names what scores highest, if that is not the headline, and what wins clearly, if that is
 * another. */
static void name_winner(const ew_held_out *held_out, const ew_target_type *target,
                        uint32_t neighbours, verdict *said) {
    char knn[32];
    snprintf(knn, sizeof knn, "%u-NN", neighbours);
    const ew_model_scores *models[] = {held_out->blend, held_out->knn, held_out->linear};
    const ew_standing *named = NULL;
    for (int clear = 0; clear < 2 && !(named && named->headline_lead.high < 0); clear++) {
        const ew_model_scores *model = NULL;
        const ew_standing *best = NULL;
        for (size_t i = 0; i < 3 * (size_t)EW_CONTENDERS; i++) {
            if (!models[i / EW_CONTENDERS])
                continue;
            const ew_standing *own = &models[i / EW_CONTENDERS]->standings[i % EW_CONTENDERS];
            if ((clear ? own->headline_lead.high : own->headline_lead.value) < -5e-4 &&
                (!best || own->headline_lead.value < best->headline_lead.value)) {
                best = own;
                model = models[i / EW_CONTENDERS];
            }
        }
        if (best)
            say(said,
                best->headline_lead.high < 0 ? "The headline loses to %s with %s, by %.3f."
                                             : "The highest score comes from %s with %s, but its "
                                               "lead of %.3f is within the uncertainty.",
                BASELINE_NAMES[best - model->standings], name_model(held_out, target, model, knn),
                -best->headline_lead.value);
        named = best;
    }
}

bool ew_write_verdict(ew_held_out *held_out, const ew_target_type *target, uint32_t neighbours,
                      ew_arena *arena) {
    verdict said = {ew_arena_allocate(arena, MOST_SENTENCES, sizeof *said.sentences),
                    ew_arena_allocate(arena, MOST_SENTENCES, SENTENCE_BYTES), 0};
    if (!said.sentences || !said.text)
        return false;
    ew_estimate over_anova = held_out->headline->standings[EW_ANOVA].lead;
    ew_estimate over_lasso = held_out->headline->standings[EW_LASSO].lead;
    compare_with_chance(held_out, &said);
    compare_with_baseline("the ANOVA filter", over_anova, &said);
    compare_with_baseline("lasso", over_lasso, &said);
    if (held_out->pls)
        compare_with_baseline("PLS on all features", held_out->pls->lead, &said);
    if (held_out->kept_alone)
        compare_with_baseline("the kept features alone", held_out->kept_alone->lead, &said);
    name_winner(held_out, target, neighbours, &said);
    held_out->beats_anova = over_anova.low > 0;
    held_out->beats_lasso = over_lasso.low > 0;
    held_out->verdict = said.sentences;
    held_out->verdict_count = said.count;
    return true;
}
