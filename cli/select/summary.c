/* The result as a person reads it. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/scores.h"
#include "cli/select/output.h"

enum { LINE_WIDTH = 100, MOST_FRONT_LINES = 12, MOST_NAME_WIDTH = 32 };

static void print_stand_ins(const select_result *result, const ew_member *member, int column) {
    for (size_t i = 0; i < member->stand_in_count; i++) {
        const char *name = ew_dataset_feature_name(result->dataset, member->stand_ins[i].feature);
        if (i > 0 && (size_t)column + strlen(name) + strlen(",  (-0.00)") > LINE_WIDTH)
            break;
        column += printf("%s %s (%.2f)", i ? "," : " ", name, member->stand_ins[i].correlation);
    }
    putchar('\n');
}

static void print_selected(const select_result *result) {
    const ew_selection *selection = result->selection;
    const ew_front_point *selected = selection->selected;
    const ew_held_out *held_out = selection->held_out;
    size_t groups = result->grouping->groups.count, width = strlen("feature");
    bool stand_ins = false, voted = selection->options.resamples > 0;
    printf("\nSelected %zu of %zu features", selected->size,
           ew_dataset_table(result->dataset)->features);
    if (groups)
        printf(" in %zu of %zu groups", selected->group_count, groups);
    if (result->grouping->costs)
        printf(", at a cost of %.10g", selected->cost);
    if (voted)
        printf(", by a consensus of %d searches on resampled rows", selection->options.resamples);
    for (size_t i = 0; i < selected->group_count; i++) {
        size_t length = strlen(group_name(result, selection->members[i].group));
        width = length > width && length <= MOST_NAME_WIDTH ? length : width;
        stand_ins |= selection->members[i].stand_in_count > 0;
    }
    printf(":\n%s%s  %-*s%s\n", selection->frozen.size ? "  confirmed" : "",
           held_out ? "    folds" : "", stand_ins ? (int)width : 0, groups ? "group" : "feature",
           stand_ins ? "  stand-ins (correlation)" : "");
    for (size_t i = 0; i < selected->group_count; i++) {
        const ew_member *member = &selection->members[i];
        int column = selection->frozen.size ? printf("%11s", member->confirmed ? "yes" : "-") : 0;
        if (held_out) {
            char share[32];
            snprintf(share, sizeof share, "%u/%u", folds_that_chose(held_out, member->group),
                     held_out->folds * held_out->repeats);
            column += printf("%9s", share);
        }
        column += printf("  %-*s", member->stand_in_count ? (int)width : 0,
                         group_name(result, member->group));
        print_stand_ins(result, member, column);
    }
}

static bool holds_group(const ew_front_point *point, uint32_t group) {
    for (size_t i = 0; point && i < point->group_count; i++)
        if (point->groups[i] == group)
            return true;
    return false;
}

/* As many names as the line has room for, those that `before` lacks first. */
static void print_names(const select_result *result, const ew_front_point *point,
                        const ew_front_point *before, int column) {
    size_t shown = 0, count = point->group_count;
    for (size_t i = 0; i < 2 * count; i++) {
        uint32_t group = point->groups[i < count ? i : i - count];
        if (holds_group(before, group) != (i >= count))
            continue;
        const char *name = group_name(result, group);
        if (shown && (size_t)column + strlen(name) + strlen(",  and 00 more") > LINE_WIDTH) {
            printf(" and %zu more", count - shown);
            break;
        }
        column += shown++ ? printf(", ") : 0;
        column += printf("%s", name);
    }
    putchar('\n');
}

static int print_headline(const ew_scores *scores) {
    return isnan(headline_of(scores)) ? printf("%8s", "") : printf("%8.3f", headline_of(scores));
}

/* The selected point repeats the scores of the whole procedure. */
static int print_size_scores(const ew_selection *selection, const ew_front_point *point) {
    const ew_held_out *held_out = selection->held_out;
    const ew_standing *standings = held_out->headline->standings;
    ew_size_scores own = {.search = held_out->selection,
                          .filter = standings[EW_ANOVA].scores,
                          .lasso = standings[EW_LASSO].scores};
    const ew_size_scores *scores = point == selection->selected ? &own : NULL;
    for (size_t i = 0; !scores && i < held_out->size_count; i++)
        if (held_out->by_size[i].size == point->group_count)
            scores = &held_out->by_size[i];
    if (!scores)
        return printf("%24s", "");
    int width = print_headline(&scores->search);
    width += print_headline(&scores->lasso);
    return width + print_headline(&scores->filter);
}

static bool is_worth_a_line(size_t size) {
    return size <= 5 || size == 7 || size == 15 || (size <= 50 && size % 10 == 0);
}

static void print_front(const select_result *result) {
    const ew_selection *selection = result->selection;
    const ew_held_out *held_out = selection->held_out;
    bool clustering = isnan(selection->selected->loss), costs = result->grouping->costs;
    if (clustering)
        printf("\nThe front, with hypervolume %.4f (* is selected: its clusters stand furthest "
               "apart):\n",
               selection->hypervolume);
    else if (held_out)
        printf("\nThe front (* is selected), with held-out %s at each size:\n",
               isnan(held_out->selection.accuracy.value) ? "R2" : "balanced accuracy");
    else
        puts(
            "\nThe front (* is selected). Validation was skipped, so there is no score to report:");
    printf("   size%s%s  %s\n", costs ? "      cost" : "",
           clustering ? "    within  between"
           : held_out ? "  search   lasso   ANOVA"
                      : "",
           result->grouping->names ? "groups" : "features");
    size_t count = selection->front_count, step = count / MOST_FRONT_LINES + 1;
    const ew_front_point *before = NULL;
    for (size_t i = 0; i < count; i++) {
        const ew_front_point *point = &selection->front[i];
        bool wanted = count <= MOST_FRONT_LINES || i == 0 || i + 1 == count ||
                      (clustering || costs ? i % step == 0 : is_worth_a_line(point->group_count));
        if (!wanted && point != selection->selected)
            continue;
        int column =
            printf(" %c%5zu", point == selection->selected ? '*' : ' ', point->group_count);
        column += costs ? printf("%10.6g", point->cost) : 0;
        if (clustering)
            column += printf("%10.1f%9.2f", point->within, point->between);
        else if (held_out)
            column += print_size_scores(selection, point);
        column += printf("  ");
        print_names(result, point, before, column);
        before = point;
    }
}

static void print_remarks(const ew_dataset *dataset, const ew_selection *selection) {
    const ew_table *table = ew_dataset_table(dataset);
    for (size_t i = 0; i < selection->selected->size; i++)
        if (ew_dataset_feature_only_rises(dataset, selection->selected->features[i]))
            printf(
                "%s only rises down the rows; if it is a clock or a serial number, --ignore it.\n",
                ew_dataset_feature_name(dataset, selection->selected->features[i]));
    if (selection->merged_groups)
        printf("%zu groups were joined to others, with which they have identical rows.\n",
               selection->merged_groups);
    if (selection->time_ordered)
        puts("Rows were taken to follow each other in time, so none had a neighbour from its own "
             "stretch (--order).");
    if (selection->repeated_rows)
        printf("%zu rows repeat an earlier one; %s.\n", selection->repeated_rows,
               selection->repeats_separable
                   ? "so few patterns must repeat by chance, so they count as separate rows"
                   : "copies share a fold and are not each other's neighbours");
    if (selection->search_rows < table->rows)
        printf("The search scored subsets on a sample of %zu rows (--sample).\n",
               selection->search_rows);
    size_t groups = selection->options.feature_groups.count;
    if (selection->shortlisted < (groups ? groups : table->features))
        printf("The search drew on %zu %s; the others rank lower%s or are constant.\n",
               selection->shortlisted, groups ? "groups" : "features",
               selection->options.max_cost > 0 ? ", cost too much" : "");
    if (selection->stop == EW_STOP_TIME)
        printf("Time ran out at generation %u; --evaluations %" PRIu64 " repeats this result.\n",
               selection->generations, selection->evaluations);
    else if (selection->stop != EW_STOP_EVALUATIONS)
        printf("The search ended at generation %u: %s.\n", selection->generations,
               selection->stop == EW_STOP_STALL       ? "it had stalled"
               : selection->stop == EW_STOP_EXHAUSTED ? "no new subset was left to try"
                                                      : "it was interrupted");
}

void print_summary(const select_result *result, const search_run *run) {
    print_evidence(result);
    for (size_t i = 0; i < result->selection->note_count; i++)
        puts(result->selection->notes[i]);
    print_selected(result);
    if (result->selection->held_out)
        print_held_out(result);
    print_front(result);
    putchar('\n');
    print_remarks(result->dataset, result->selection);
    print_search_run(run);
}
