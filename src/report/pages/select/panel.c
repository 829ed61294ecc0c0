/* The selected features, what each does, and how far to trust it. */
#include <math.h>

#include "base/memory.h"
#include "report/pages/select/sections.h"

enum {
    MOST_STAND_INS = 3,
    MEANS_IN_LINE = 4,
    MOST_MEANS = 40,
    BRIEF_BYTES = 120,
    LARGEST_FIXED = 1000
};

static bool has_stand_ins(const json_t *panel) {
    EW_JSON_EACH (member, panel)
        if (ew_json_size(member, "stand_ins"))
            return true;
    return false;
}

static void write_stand_ins(ew_page *page, const json_t *stand_ins) {
    size_t count = json_array_size(stand_ins);
    ew_page_cell(page, "%s", "");
    for (size_t i = 0; i < ew_min(count, MOST_STAND_INS); i++) {
        const json_t *other = json_array_get(stand_ins, i);
        ew_page_more(page, "%s%s\u00A0(%.2f)", i ? ", " : "", ew_json_text(other, "name"),
                     ew_json_number(other, "correlation"));
    }
    if (count > MOST_STAND_INS && !ew_page_is_summary(page))
        ew_page_more(page, " and %zu more", count - MOST_STAND_INS);
}

const char *ew_shown_feature(ew_page *page, const json_t *effect) {
    const char *category = ew_json_text(effect, "category");
    return ew_page_format(page, "%s%s%s", ew_json_text(effect, "feature"), *category ? " = " : "",
                          category);
}

const char *ew_shown_direction(const ew_shown_selection *shown, const json_t *effect) {
    const char *way = ew_json_text(effect, "direction");
    if (ew_json_size(shown->result, "classes") > 2 && !isnan(ew_json_number(effect, "effect")))
        return ew_page_format(shown->page, "highest in %s", ew_json_text(effect, "highest_in"));
    if (!*way)
        return "\u2013";
    double none = shown->survival;
    if (ew_metric_bound(effect, "effect", 0) < none && none < ew_metric_bound(effect, "effect", 1))
        return "unclear alone";
    if (shown->survival)
        return strcmp(way, "up") == 0 ? "higher risk" : "lower risk";
    return ew_page_format(shown->page, "%s %s %s", way, shown->classes ? "in" : "with",
                          ew_json_text(shown->result, shown->classes ? "positive" : "target"));
}

static void title_means(const ew_shown_selection *shown, size_t count) {
    for (size_t i = 0; i < count; i++)
        ew_page_column(shown->page, true, "Mean %s",
                       ew_json_text(json_array_get(ew_json_at(shown->result, "classes"), i), ""));
}

static void write_means(ew_page *page, const json_t *member, size_t count) {
    ew_values means = ew_page_values(page, ew_json_at(member, "means"), "");
    for (size_t i = 0; i < count; i++)
        ew_page_cell(page, "%s", ew_show_number(i < means.count ? means.at[i] : NAN).text);
}

static void write_name(ew_page *page, const json_t *member, bool grouped) {
    bool described = ew_json_at(member, "feature");
    ew_page_cell(page, "%s",
                 described && !grouped ? ew_shown_feature(page, member)
                                       : ew_json_text(member, "name"));
    if (described && grouped)
        ew_page_aside(page, "%s", ew_shown_feature(page, member));
}

static void write_effect(const ew_shown_selection *shown, const json_t *member) {
    ew_page *page = shown->page;
    double low = ew_metric_bound(member, "effect", 0), high = ew_metric_bound(member, "effect", 1);
    ew_page_cell(page, "%s", ew_shown_direction(shown, member));
    if (!(fabs(low) < LARGEST_FIXED && fabs(high) < LARGEST_FIXED)) {
        ew_page_cell(page, "%s", ew_figure_text(page, member, "effect"));
        return;
    }
    ew_page_cell(page, "%.2f", ew_json_number(member, "effect"));
    ew_page_aside(page, "%.2f\u00A0to\u00A0%.2f", low, high);
}

/* A result of format 1 may lack the effects and the tests. */
static void tabulate_panel(const ew_shown_selection *shown, const json_t *panel, bool grouped,
                           size_t means) {
    ew_page *page = shown->page;
    bool tested = json_is_array(ew_json_at(shown->result, "confirmed"));
    bool described = ew_json_at(panel, "0.feature");
    ew_page_table(page, !grouped    ? "Feature"
                        : described ? "Group (its strongest feature)"
                                    : "Group");
    if (described) {
        ew_page_column(page, false, "Direction");
        ew_page_column(page, true, "%s",
                       shown->classes    ? "Cohen's d"
                       : shown->survival ? "Hazard ratio per SD"
                                         : "Correlation");
    }
    title_means(shown, means);
    if (tested)
        ew_page_column(page, true, "Confirmed");
    if (shown->held_out)
        ew_page_column(page, true, "Folds");
    EW_JSON_EACH (member, panel) {
        write_name(page, member, grouped);
        if (described)
            write_effect(shown, member);
        write_means(page, member, means);
        if (tested)
            ew_page_cell(page, "%s", ew_json_is_true(member, "confirmed") ? "yes" : "\u2013");
        if (shown->held_out)
            ew_page_cell(page, "%s/%zu", ew_page_count(page, member, "folds"),
                         ew_json_size(shown->held_out, "selected_by_fold"));
    }
}

static void explain_panel(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    if (ew_json_size(shown->result, "effects")) {
        ew_page_note(page, "Effects have 95%% intervals, and are biased upwards: the features were "
                           "selected for them.");
        if (ew_json_size(shown->result, "classes") > 2 && !ew_page_is_brief(page))
            ew_page_more(page, " Cohen's d sets the highest class against the rest.");
        if (!ew_json_is(shown->result, "transform", "none"))
            ew_page_more(page, " Values are those after the %s transform.",
                         ew_json_text(shown->result, "transform"));
        if (ew_json_size(shown->result, "options.adjust"))
            ew_page_more(page, " Effects are adjusted for the confounders, and means are not.");
    }
    if (shown->held_out)
        ew_page_detail(
            page,
            "The column Folds says how many folds of the cross-validation also chose the feature.");
}

static void tabulate_means(const ew_shown_selection *shown, const json_t *panel, bool grouped,
                           size_t classes) {
    ew_page_fold(shown->page, "The means by class");
    ew_page_table(shown->page, grouped ? "Group" : "Feature");
    title_means(shown, ew_min(classes, MOST_MEANS));
    EW_JSON_EACH (member, panel) {
        write_name(shown->page, member, grouped);
        write_means(shown->page, member, ew_min(classes, MOST_MEANS));
    }
    ew_page_rest(shown->page, classes, MOST_MEANS, "classes");
}

static void tabulate_stand_ins(ew_page *page, const json_t *panel) {
    ew_page_fold(page, "Stand-ins: other features that could take a place in the panel");
    ew_page_table(page, "Instead of|Stand-ins (correlation)");
    EW_JSON_EACH (member, panel) {
        if (!ew_json_size(member, "stand_ins"))
            continue;
        ew_page_cell(page, "%s", ew_json_text(member, "name"));
        write_stand_ins(page, ew_json_at(member, "stand_ins"));
    }
}

static void name_smallest(const ew_shown_selection *shown, bool grouped) {
    ew_page *page = shown->page;
    const json_t *smallest = ew_json_at(shown->held_out, "smallest");
    if (!json_is_object(smallest))
        return;
    ew_page_text(
        page, "The smallest panel within one standard error of this one scores %s with %s: ",
        ew_metric_show(shown->headline->ticks, ew_json_number(smallest, shown->headline->key)).text,
        ew_page_counted(page, smallest, "size", grouped ? "group" : "feature"));
    ew_page_names(page, ew_page_texts(page, ew_json_at(smallest, grouped ? "groups" : "features")),
                  ew_page_is_brief(page) ? BRIEF_BYTES : SIZE_MAX);
    ew_page_more(page, ".");
}

void ew_show_names(ew_page *page, const json_t *names) {
    ew_page_list(page, "%s", "");
    ew_page_names(page, ew_page_texts(page, names), SIZE_MAX);
}

static void write_choice(ew_page *page, const json_t *result, bool grouped) {
    ew_page_text(page, "The run chose %zu of %s features", ew_json_size(result, "selected"),
                 ew_page_count(page, result, "features"));
    if (grouped)
        ew_page_more(page, " in %zu of %s groups", ew_json_size(result, "selected_groups"),
                     ew_page_count(page, result, "options.feature_groups"));
    if (ew_json_number(result, "options.resamples") > 0)
        ew_page_more(page, ", by a consensus of %s searches on resampled rows",
                     ew_page_count(page, result, "options.resamples"));
    ew_page_more(page, ".");
    if (!isnan(ew_json_number(result, "cost")))
        ew_page_more(page, " Together they cost %.10g.", ew_json_number(result, "cost"));
}

static void write_overlap(ew_page *page, const json_t *held_out) {
    if (isnan(ew_json_number(held_out, "overlap")))
        return;
    ew_page_text(page, "The selections of two folds overlap by %s on average (Jaccard index)",
                 ew_page_percent(page, held_out, "overlap"));
    if (!isnan(ew_json_number(held_out, "lasso_overlap")))
        ew_page_more(page, ", and the lasso's by %s",
                     ew_page_percent(page, held_out, "lasso_overlap"));
    ew_page_more(page, ".");
}

void ew_show_selection_panel(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    const json_t *panel = ew_json_at(shown->result, "panel");
    bool grouped = json_is_array(ew_json_at(shown->result, "selected_groups"));
    bool brief = ew_page_is_brief(page) && !shown->clustering;
    size_t classes = ew_json_size(panel, "0.means");
    bool folds_means = classes > (brief ? 2 * MEANS_IN_LINE : MEANS_IN_LINE);
    ew_page_section(page, "The selected features");
    if (!brief || !isnan(ew_json_number(shown->result, "cost")))
        write_choice(page, shown->result, grouped);
    if (shown->clustering) {
        ew_show_names(page, ew_json_at(shown->result, grouped ? "selected_groups" : "selected"));
    } else {
        tabulate_panel(shown, panel, grouped, folds_means ? 0 : classes);
        explain_panel(shown);
        name_smallest(shown, grouped);
    }
    if (brief)
        return;
    write_overlap(page, shown->held_out);
    if (!ew_page_is_summary(page) && (grouped || !shown->clustering))
        ew_show_names(page, ew_json_at(shown->result, "selected"));
    if (folds_means)
        tabulate_means(shown, panel, grouped, classes);
    if (has_stand_ins(panel))
        tabulate_stand_ins(page, panel);
}
