#include "io/readers/on_demand.h"

#include "base/error.h"
#include "base/external/library.h"

ew_status ew_load_for_input(const ew_input *input, const char *library, const char *soname,
                            const char *const *names, void *table, ew_error *error) {
    ew_error cause;
    if (ew_library_load(soname, names, table, &cause) == EW_OK)
        return EW_OK;
    return EW_FAIL(error, EW_SYSTEM_ERROR,
                   "reading %s needs %s, which does not load (%.400s); install %s, or save the "
                   "table as CSV",
                   input->name.text, library, ew_make_printable(cause.message), soname);
}
