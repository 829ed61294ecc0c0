/* The selected features, and how far to trust each. */
#include <math.h>

#include "base/memory.h"
#include "report/pages/select/sections.h"

enum { MOST_STAND_INS = 3 };

static bool any_has(const json_t *panel, const char *path) {
    for (size_t i = 0; i < json_array_size(panel); i++)
        if (!isnan(ew_json_number(json_array_get(panel, i), path)))
            return true;
    return false;
}

static void write_stand_ins(ew_page *page, const json_t *stand_ins) {
    size_t count = json_array_size(stand_ins);
    const char *list = "";
    for (size_t i = 0; i < ew_min(count, MOST_STAND_INS); i++) {
        const json_t *other = json_array_get(stand_ins, i);
        list = ew_page_format(page, "%s%s%s\u00A0(%s)", list, i ? ", " : "",
                              ew_json_text(other, "name"),
                              ew_show_number(ew_json_number(other, "correlation")).text);
    }
    if (count > MOST_STAND_INS)
        list = ew_page_format(page, "%s and %zu more", list, count - MOST_STAND_INS);
    if (count > 0)
        ew_page_aside(page, "or %s", list);
}

static void tabulate_panel(const ew_shown_selection *shown, const json_t *panel, double folds) {
    ew_page *page = shown->page;
    bool tested = json_is_array(ew_json_at(shown->result, "confirmed")) && !shown->clustering;
    bool stand_ins = any_has(panel, "stand_ins.0.correlation");
    bool grouped = json_is_array(ew_json_at(shown->result, "selected_groups"));
    ew_page_table(page,
                  ew_page_format(page, "%s%s%s", grouped ? "Group" : "Feature",
                                 tested ? "|>Confirmed" : "", shown->held_out ? "|>Folds" : ""));
    for (size_t i = 0; i < json_array_size(panel); i++) {
        const json_t *member = json_array_get(panel, i);
        ew_page_cell(page, "%s", ew_json_text(member, "name"));
        write_stand_ins(page, ew_json_at(member, "stand_ins"));
        if (tested)
            ew_page_cell(page, "%s", ew_json_is_true(member, "confirmed") ? "yes" : "\u2013");
        if (shown->held_out)
            ew_page_cell(page, "%s\u00A0of\u00A0%s",
                         ew_show_count(ew_json_number(member, "folds")).text,
                         ew_show_count(folds).text);
    }
    ew_page_note(page, "%s%s",
                 stand_ins ? "Under a feature are its stand-ins, which could take its place, with "
                             "their correlations. "
                           : "",
                 shown->held_out ? "Folds counts those that selected it from their own rows." : "");
}

void ew_show_names(ew_page *page, const json_t *selected) {
    ew_page_code(page, "%s", "");
    for (size_t i = 0; i < json_array_size(selected); i++)
        ew_page_more(page, "%s%s", i ? ", " : "", ew_json_text(json_array_get(selected, i), ""));
}

void ew_show_selection_panel(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    const json_t *panel = ew_json_at(shown->result, "panel");
    double overlap = ew_json_number(shown->held_out, "overlap");
    double lasso_overlap = ew_json_number(shown->held_out, "lasso_overlap");
    double cost = ew_json_number(shown->result, "cost");
    ew_page_section(page, "The selected features");
    ew_show_names(page, ew_json_at(shown->result, "selected"));
    if (!isnan(cost))
        ew_page_text(page, "Together they cost %.10g.", cost);
    if (!isnan(overlap))
        ew_page_text(page, "The selections of two folds overlap by %s on average (Jaccard index)",
                     ew_show_percent(overlap).text);
    if (!isnan(overlap) && !isnan(lasso_overlap))
        ew_page_more(page, "; the lasso's overlap by %s", ew_show_percent(lasso_overlap).text);
    if (!isnan(overlap))
        ew_page_more(page, ".");
    if (!shown->clustering || any_has(panel, "stand_ins.0.correlation"))
        tabulate_panel(shown, panel,
                       (double)json_array_size(ew_json_at(shown->held_out, "selected_by_fold")));
}
