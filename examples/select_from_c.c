/* select_from_c TABLE TARGET: prints up to five features, and their held-out accuracy. */
#include <stdio.h>

#include <evowatt/evowatt.h>
#include <evowatt/io.h>

int main(int count, char **arguments) {
    if (count != 3)
        return 2;
    ew_dataset *dataset = NULL;
    ew_runtime *runtime = NULL;
    ew_selection *selection = NULL;
    ew_error error;
    ew_select_options options = ew_select_defaults();
    options.max_features = 5;

    ew_status status =
        ew_dataset_read(arguments[1], &(ew_read_options){.target = arguments[2]}, &dataset, &error);
    if (status == EW_OK)
        status = ew_runtime_new(&(ew_runtime_options){0}, &runtime, &error);
    if (status == EW_OK)
        status = ew_select(runtime, ew_dataset_table(dataset), &options, &selection, &error);

    if (status == EW_OK) {
        for (size_t i = 0; i < selection->selected->size; i++)
            puts(ew_dataset_feature_name(dataset, selection->selected->features[i]));
        printf("held-out accuracy %.3f\n", selection->held_out->selection.accuracy.value);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    ew_selection_free(selection);
    ew_runtime_free(runtime);
    ew_dataset_free(dataset);
    return status != EW_OK;
}
