/* What the run found beyond chance, which leads the summary. */
#include <string.h>

#include "cli/select/output.h"

enum { LINE_WIDTH = 100 };

static void print_confirmed(const select_result *result) {
    const ew_selection *selection = result->selection;
    printf("Confirmed by permutation tests against all %zu features:",
           ew_dataset_table(result->dataset)->features);
    size_t column = LINE_WIDTH;
    for (size_t i = 0; i < selection->confirmed_count; i++) {
        const char *name = ew_dataset_feature_name(result->dataset, selection->confirmed[i]);
        if (column + strlen(name) + 2 > LINE_WIDTH)
            column = (size_t)printf("\n ");
        column += (size_t)printf(" %s%s", name, i + 1 < selection->confirmed_count ? "," : "");
    }
    puts(selection->confirmed_count ? "" : " none.");
}

static void print_pairs(const select_result *result) {
    const ew_selection *selection = result->selection;
    if (!selection->paired_columns)
        return;
    bool all = selection->options.all_pairs ||
               selection->paired_columns >= ew_dataset_table(result->dataset)->features;
    printf("Pairs that matter only together, among %s%zu columns:%s\n", all ? "" : "the best ",
           selection->paired_columns, selection->pair_count ? "" : " none.");
    for (size_t i = 0; i < selection->pair_count; i++)
        printf("  %s with %s\n",
               ew_dataset_feature_name(result->dataset, selection->pairs[i].features[0]),
               ew_dataset_feature_name(result->dataset, selection->pairs[i].features[1]));
}

void print_evidence(const select_result *result) {
    const ew_selection *selection = result->selection;
    bool any = selection->confirmed_count || selection->pair_count;
    if (!selection->frozen.size)
        return;
    if (selection->held_out && !selection->held_out->beats_chance)
        printf(
            "The run found nothing%s: on held-out rows, the selection is no better than chance.\n",
            any ? " that predicts" : "");
    print_confirmed(result);
    print_pairs(result);
    if (!any && selection->held_out && selection->held_out->beats_chance)
        puts("The panel predicts as a whole, but any one of its features may be there by luck.");
    for (size_t i = 0; i < selection->telling_gap_count; i++)
        printf("It is the absence of %s that tells: its missing values go with the target.\n",
               ew_dataset_feature_name(result->dataset, selection->telling_gaps[i]));
}
