#include <math.h>

#include "base/atomic_file.h"
#include "base/error.h"
#include "cli/select/output.h"
#include "io/csv_cell.h"

static const char FRONT[] = "front.csv", REDUCED[] = "reduced.csv";
const char *const SELECT_OUTPUTS[] = {FRONT, REDUCED, NULL};

/* Names take a cell each, so that none needs a second level of quoting. */
static void write_front(const ew_dataset *dataset, const ew_selection *selection, FILE *stream) {
    bool clustering = isnan(selection->selected->loss);
    const ew_front_point *end = selection->front + selection->front_count;
    size_t widest = 0;
    for (const ew_front_point *point = selection->front; point < end; point++)
        widest = point->size > widest ? point->size : widest;
    fputs(clustering ? "size,selected,within,between" : "size,selected,search_loss", stream);
    for (size_t i = 0; i < widest; i++)
        fprintf(stream, ",feature_%zu", i + 1);
    for (const ew_front_point *point = selection->front; point < end; point++) {
        fprintf(stream, "\n%zu,%d,", point->size, point == selection->selected);
        if (clustering)
            fprintf(stream, "%.7g,%.7g", point->within, point->between);
        else
            fprintf(stream, "%.7g", point->loss);
        for (size_t i = 0; i < widest; i++) {
            fputc(',', stream);
            if (i < point->size)
                ew_csv_write_text(stream, ew_dataset_feature_name(dataset, point->features[i]));
        }
    }
    fputc('\n', stream);
}

ew_status write_folder(const output_folder *folder, const ew_dataset *dataset,
                       const ew_selection *selection, const json_t *document, ew_error *error) {
    char path[PATH_MAX];
    ew_atomic_file file;
    EW_TRY(save_result(folder, document, error));
    EW_TRY(ew_atomic_file_open(&file, path_in_folder(folder, FRONT, path), error));
    write_front(dataset, selection, file.stream);
    EW_TRY(ew_atomic_file_commit(&file, error));
    return ew_dataset_write_csv(dataset, selection->selected->features, selection->selected->size,
                                path_in_folder(folder, REDUCED, path), error);
}
