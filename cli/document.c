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

ew_status print_document(json_t *document, ew_error *error) {
    if (!document)
        return EW_FAIL_MEMORY(error);
    ew_report_json(document, stdout);
    json_decref(document);
    return EW_OK;
}
