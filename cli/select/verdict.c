/* The held-out scores as a person reads them, and what they show. */
#include <math.h>
#include <stdarg.h>

#include "cli/scores.h"
#include "cli/select/output.h"

static const char *const CONTENDERS[EW_CONTENDERS] = {"this selection", "lasso, same size",
                                                      "lasso, at the limit", "ANOVA, same size",
                                                      "all features"};
static const char *const AS_RIVALS[EW_CONTENDERS] = {
    "this selection", "lasso's features at the same size", "lasso's features at the size limit",
    "the ANOVA filter's features", "all features"};

__attribute__((format(printf, 2, 3))) static void say(verdict *said, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(said->sentences[said->count++], sizeof *said->sentences, format, arguments);
    va_end(arguments);
}

static model_words words_for(const ew_selection *selection, const ew_model_scores *model) {
    const ew_held_out *held_out = selection->held_out;
    return describe_model(model == held_out->knn      ? EW_MODEL_KNN
                          : model == held_out->linear ? EW_MODEL_LINEAR
                                                      : EW_MODEL_BLEND,
                          !isnan(held_out->selection.accuracy.value),
                          selection->options.fitness.neighbours);
}

static void judge_chance(const ew_held_out *held_out, verdict *said) {
    const ew_standing *time = held_out->time_alone, *confounders = held_out->confounders_alone;
    if (time && time->lead.low <= 0 && headline_of(&time->scores) > held_out->chance)
        say(said, "The selection is no better than chance, as time alone predicts as well: do not "
                  "rely on it.");
    else if (!held_out->beats_chance && confounders &&
             headline_of(&confounders->scores) > held_out->chance)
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
            test->p_value * (test->count + 1) < 1.5 ? ", the least that so many can give" : "");
}

static void judge_rival(const char *name, ew_estimate lead, verdict *said) {
    if (lead.high < 0)
        say(said, "The selection is no better than %s: it is clearly worse.", name);
    else if (lead.low <= 0)
        say(said, "The selection is no better than %s, within the uncertainty.", name);
    else if (lead.low > 0)
        say(said, "The selection beats %s.", name);
}

/* Names what scores highest, if that is not the headline, and what wins clearly, if that is
 * another. */
static void judge_winner(const ew_selection *selection, verdict *said) {
    const ew_held_out *held_out = selection->held_out;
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
            say(said, "With %s, %s score%s %.3f higher than the headline%s.",
                words_for(selection, model).text, AS_RIVALS[best - model->standings],
                best == model->standings ? "s" : "", -best->headline_lead.value,
                best->headline_lead.high < 0 ? ": a clear win" : ", within the uncertainty");
        named = best;
    }
}

verdict judge_selection(const ew_selection *selection) {
    const ew_held_out *held_out = selection->held_out;
    verdict said = {0};
    judge_chance(held_out, &said);
    judge_rival("the ANOVA filter", held_out->headline->standings[EW_ANOVA].lead, &said);
    judge_rival("lasso", held_out->headline->standings[EW_LASSO].lead, &said);
    judge_winner(selection, &said);
    return said;
}

static void print_model(const ew_selection *selection, const ew_model_scores *model) {
    bool headline = model == selection->held_out->headline;
    printf("With %s%s:\n", words_for(selection, model).text, headline ? "" : " instead");
    for (size_t i = 0; i < EW_CONTENDERS; i++)
        if (!isnan(headline_of(&model->standings[i].scores)))
            print_scores(stdout, headline && i == EW_SELECTION ? "* this selection" : CONTENDERS[i],
                         &model->standings[i].scores);
}

void print_held_out(const select_result *result) {
    const ew_selection *selection = result->selection;
    const ew_held_out *held_out = selection->held_out;
    const ew_model_scores *others[] = {held_out->knn, held_out->linear};
    bool classes = !isnan(held_out->selection.accuracy.value);
    printf(
        "\nHeld-out scores on %zu rows, with 95%% intervals (* is the headline).\nEach of %u folds",
        held_out->rows, held_out->folds);
    if (held_out->repeats > 1)
        printf(", in each of %u repeats,", held_out->repeats);
    puts(" made its own selection, so they are the procedure's scores.");
    print_score_titles(stdout, classes);
    print_model(selection, held_out->headline);
    for (size_t i = 0; i < 2; i++)
        if (others[i] && others[i] != held_out->headline)
            print_model(selection, others[i]);
    printf("Without the features, chance is %s of %.3f%s\n",
           classes ? "a balanced accuracy" : "an R2", held_out->chance,
           held_out->time_alone || held_out->confounders_alone ? ":" : ".");
    if (held_out->time_alone)
        print_scores(stdout, "nearest rows in time", &held_out->time_alone->scores);
    if (held_out->confounders_alone)
        print_scores(stdout, "confounders alone", &held_out->confounders_alone->scores);
    if (held_out->headline->report.classes)
        puts("The headline by class:");
    print_class_report(stdout, result->dataset, &held_out->headline->report);
    printf("\nThe folds' selections overlap by %.2f (Jaccard)", held_out->overlap);
    if (!isnan(held_out->lasso_overlap))
        printf(", and lasso's by %.2f", held_out->lasso_overlap);
    puts(".");
    verdict said = judge_selection(selection);
    for (size_t i = 0; i < said.count; i++)
        puts(said.sentences[i]);
}
