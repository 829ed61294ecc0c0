/* Which class a test is for. */
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/strings/notes.h"
#include "evowatt/columns.h"

static bool suggests_control(const char *name) {
    static const char *const words[] = {"0",    "0.0", "-1", "no",   "false",  "neg",
                                        "ctrl", "hc",  "wt", "none", "absent", "alive"};
    static const char *const starts[] = {"control", "healthy", "normal",    "negative",
                                         "benign",  "non",     "not ",      "not_",
                                         "no ",     "no_",     "untreated", "placebo"};
    bool found = false;
    for (size_t i = 0; i < EW_COUNT(words); i++)
        found |= ew_text_is_like(ew_text_of(name), words[i]);
    for (size_t i = 0; i < EW_COUNT(starts); i++)
        found |= ew_text_starts_like(ew_text_of(name), starts[i]);
    return found;
}

ew_status ew_find_positive_class(const char *const *names, uint32_t classes, const char *asked,
                                 uint32_t *positive, ew_error *error) {
    *positive = 0;
    if (!asked) {
        if (classes == 2 && suggests_control(names[0]) != suggests_control(names[1]))
            *positive = 1 + suggests_control(names[0]);
        return EW_OK;
    }
    ew_tally known = {0};
    for (uint32_t code = 0; code < classes; code++) {
        ew_tally_add(&known, names[code]);
        if (strcmp(names[code], asked) == 0 ||
            (!*positive && ew_text_is_like(ew_text_of(names[code]), asked)))
            *positive = code + 1;
    }
    if (*positive)
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT, "--positive names '%s', but the target has %s%s",
                   ew_show(asked).text, classes ? "the classes " : "no classes",
                   classes ? ew_tally_list(&known).text : "");
}
