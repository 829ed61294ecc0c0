#include "report/tables/csv.h"

#include "base/atomic_file.h"
#include "base/error.h"
#include "report/locale.h"

void ew_csv_write(ew_csv_writer *write, const void *subject, FILE *stream) {
    ew_plain_locale locale = ew_plain_locale_enter();
    write(subject, stream);
    ew_plain_locale_leave(locale);
}

ew_status ew_path_in_folder(const char *folder, const char *name, char path[PATH_MAX],
                            ew_error *error) {
    if (!*folder || snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
        return EW_FAIL(error, EW_BAD_INPUT, "%s needs a folder's name, of ordinary length", name);
    return EW_OK;
}

ew_status ew_csv_save(ew_csv_writer *write, const void *subject, const char *folder,
                      const char *name, ew_error *error) {
    char path[PATH_MAX];
    ew_atomic_file file;
    EW_TRY(ew_path_in_folder(folder, name, path, error));
    EW_TRY(ew_atomic_file_open(&file, path, error));
    ew_csv_write(write, subject, file.stream);
    return ew_atomic_file_commit(&file, error);
}
