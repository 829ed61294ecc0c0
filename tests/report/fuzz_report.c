/* The first byte chooses a stored result, and the others damage it. */
#include <stdio.h>
#include <stdlib.h>

#include "damage.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static json_t *documents;
    if (!documents)
        documents = stored_results();
    if (size == 0)
        return 0;
    const json_t *document = json_array_get(documents, bytes[0] % json_array_size(documents));
    const char *fault = draw_damaged(document, bytes + 1, size - 1);
    if (fault) {
        fprintf(stderr, "%s: %s\n", json_string_value(json_object_get(document, "command")), fault);
        abort();
    }
    return 0;
}
