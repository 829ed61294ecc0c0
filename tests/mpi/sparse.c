/* Selects from sparse counts with a blank row. Rank 0 prints the result's exact figures. */
#include <stdio.h>

#include "evowatt/select.h"
#include "evowatt/world.h"

enum { ROWS = 50, FEATURES = 24, BLANK_ROW = 7 };

static ew_status search(ew_runtime *runtime, ew_error *error) {
    float values[ROWS * FEATURES];
    uint32_t rows[ROWS * FEATURES], state = 1;
    size_t starts[FEATURES + 1] = {0}, count = 0;
    double target[ROWS];
    for (size_t feature = 0; feature < FEATURES; starts[++feature] = count) {
        for (uint32_t row = 0; row < ROWS; row++) {
            state = state * 1664525 + 1013904223;
            uint32_t reads = state >> 31 ? (state >> 24) % 8 + 1 + (feature < 2) * row % 2 * 6 : 0;
            target[row] = row % 2;
            values[count] = (float)reads;
            rows[count] = row;
            count += reads > 0 && row != BLANK_ROW;
        }
    }
    ew_table table = {.rows = ROWS,
                      .features = FEATURES,
                      .values = values,
                      .target = target,
                      .classes = 2,
                      .starts = starts,
                      .value_rows = rows};
    ew_select_options options = ew_select_defaults();
    options.transform = EW_TRANSFORM_CPM;
    options.evaluations = 600;
    options.permutations = 4;
    ew_selection *selection;
    ew_status status = ew_select(runtime, &table, &options, &selection, error);
    for (size_t i = 0; status == EW_OK && i < selection->held_out->folds; i++)
        printf("%a %a\n", selection->held_out->fold_choices[i].loss,
               selection->held_out->permutation->scores[i % options.permutations]);
    ew_selection_free(selection);
    return status;
}

int main(void) {
    ew_world *world;
    ew_runtime *runtime;
    ew_error error;
    if (ew_world_start(&(ew_runtime_options){.threads = 1, .devices = "cpu"}, &world, &runtime,
                       &error) != EW_OK)
        return 1;
    bool first = ew_world_place(world).rank == 0;
    ew_status status = first ? search(runtime, &error) : ew_select_serve(world, &error);
    if (first && status != EW_OK)
        fprintf(stderr, "%s\n", error.message);
    ew_status left = ew_world_leave(world, status, &error);
    ew_runtime_free(runtime);
    return left != EW_OK || (first && status != EW_OK);
}
