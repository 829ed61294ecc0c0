/* digest ISA: prints a hash of a selection under each fitness, to compare between machines. */
#include <inttypes.h>
#include <stdio.h>

#include "made_table.h"

int main(int count, char **arguments) {
    for (ew_fitness fitness = EW_FITNESS_MARGIN; fitness <= EW_FITNESS_LINEAR; fitness++) {
        for (uint32_t variant = 0; variant < 3; variant++) {
            made_table made =
                make_table((table_recipe){.seed = variant,
                                          .rows = 37 + 21 * variant,
                                          .features = 60,
                                          .classes = fitness == EW_FITNESS_REGRESSION ? 0 : 3,
                                          .informative = 20,
                                          .group_rows = variant == 2 ? 3 : 0,
                                          .coarse = variant == 1,
                                          .messy = variant == 2});
            ew_select_options options = ew_select_defaults();
            options.fitness = (ew_fitness_options){fitness, 5 + 2 * (variant % 2), 3 + variant % 2};
            options.folds = 2;
            options.population = 8;
            options.evaluations = 300;
            options.max_features = 12;
            options.resamples = fitness == EW_FITNESS_KMEANS ? 0 : 3 * (variant > 0);
            made_table batches = make_table((table_recipe){
                .seed = 9, .rows = (uint32_t)made.table.rows, .features = 7, .messy = true});
            made.table.confounders = variant == 2 ? &batches.table : NULL;
            ew_selection *selection =
                run_selection(&made.table, &options,
                              (ew_runtime_options){.isa = count > 1 ? arguments[1] : NULL});
            printf("%s %u %016" PRIx64 "\n", ew_fitness_name(fitness), variant,
                   selection_digest(selection));
            ew_selection_free(selection);
            free_table(&batches);
            free_table(&made);
        }
    }
    return 0;
}
