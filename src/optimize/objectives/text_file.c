#include "optimize/objectives/text_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static ew_status fill(const char *path, char *text, ew_error *error) {
    static const char mark[] = "\xEF\xBB\xBF";
    FILE *file = fopen(path, "re");
    if (!file)
        return EW_FAIL(error, EW_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    size_t size = fread(text, 1, EW_MOST_TEXT_BYTES + 1, file);
    int failure = ferror(file) ? errno : 0;
    fclose(file);
    if (failure)
        return EW_FAIL(error, EW_BAD_INPUT, "cannot read %s: %s", path, strerror(failure));
    if (size > EW_MOST_TEXT_BYTES)
        return EW_FAIL(error, EW_BAD_INPUT, "%s is larger than %d MB; is it the right file?", path,
                       EW_MOST_TEXT_BYTES >> 20);
    text[size] = '\0';
    if (strlen(text) != size)
        return EW_FAIL(error, EW_BAD_INPUT, "%s is binary or UTF-16; save it as UTF-8 text", path);
    if (strncmp(text, mark, strlen(mark)) == 0)
        memmove(text, text + strlen(mark), size + 1 - strlen(mark));
    for (char *at = strchr(text, '\r'); at; at = strchr(at + 1, '\r'))
        if (at[1] != '\n')
            *at = '\n';
    return EW_OK;
}

ew_status ew_read_text_file(const char *path, char **text, ew_error *error) {
    *text = malloc(EW_MOST_TEXT_BYTES + 1);
    ew_status status = *text ? fill(path, *text, error) : EW_FAIL_MEMORY(error);
    if (status != EW_OK) {
        free(*text);
        *text = NULL;
    }
    return status;
}
