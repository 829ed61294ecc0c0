#include "cli/document.h"

#include <string.h>

#include "base/error.h"

static char **typed;

bool remember_arguments(int count, char **arguments, ew_arena *memory) {
    if (!(typed = ew_arena_allocate(memory, (size_t)count + 1, sizeof *typed)))
        return false;
    memcpy((void *)typed, (void *)arguments, (size_t)count * sizeof *typed);
    typed[0] = "evowatt";
    return true;
}

char *const *typed_arguments(void) {
    return typed;
}

ew_status add_arguments(ew_report *report, ew_error *error) {
    ew_status status = ew_report_set_arguments(report, typed, error);
    if (status != EW_OK)
        ew_report_free(report);
    return status;
}

ew_status print_report(const ew_report *report, bool json, FILE *stream, ew_error *error) {
    if (json)
        ew_report_json(report, stream);
    else
        EW_TRY(ew_report_text(report, stream, error));
    fflush(stream);
    return EW_OK;
}

void print_document(ew_report *report) {
    ew_report_json(report, stdout);
    ew_report_free(report);
}
