#include "cli/document.h"

#include <stdlib.h>

#include "base/error.h"

json_t *arguments_json(void) {
    json_t *list = json_pack("[s]", "evowatt");
    FILE *file = fopen("/proc/self/cmdline", "re");
    char *word = NULL;
    size_t size = 0;
    for (int i = 0; file && getdelim(&word, &size, '\0', file) > 0; i++)
        if (i > 0)
            ew_json_push(&list, ew_json_word(word));
    free(word);
    if (file)
        fclose(file);
    return list;
}

ew_status add_arguments(ew_report *report, ew_error *error) {
    json_t *run = ew_json_merge(json_pack("{so}", "arguments", arguments_json()),
                                json_incref(json_object_get(report, "run")));
    if (json_object_set_new(report, "run", run) == 0)
        return EW_OK;
    json_decref(report);
    return EW_FAIL_MEMORY(error);
}

ew_status print_document(json_t *document, ew_error *error) {
    if (!document)
        return EW_FAIL_MEMORY(error);
    ew_report_json(document, stdout);
    json_decref(document);
    return EW_OK;
}
