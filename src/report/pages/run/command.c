/* The command that repeats a run. */
#include <math.h>

#include "base/array.h"
#include "report/pages/run/run.h"

static bool is_plain(const char *word) {
    for (const char *letter = word; *letter; letter++)
        if (!ew_is_letter(*letter) && !ew_is_digit(*letter) && !strchr("_-+.,/:=@", *letter))
            return false;
    return *word && *word != '='; /* zsh expands =name */
}

/* Bytes that a page cannot show, or that copying would change. E2 starts the direction marks. */
static bool needs_codes(const char *word) {
    for (const unsigned char *byte = (const unsigned char *)word; *byte; byte++)
        if (*byte < ' ' || *byte == 0x7F || (*byte == 0xC2 && byte[1] <= 0xA0) ||
            (*byte == 0xE2 && (byte[1] & 0xFE) == 0x80) || (*byte == 0xEF && byte[1] == 0xBF))
            return true;
    return false;
}

static void write_word(ew_page *page, const char *word) {
    if (is_plain(word)) {
        ew_page_more(page, " %s", word);
        return;
    }
    /* Codes stand for quotes too, so that a shell without $'...' still sees one word. */
    bool coded = needs_codes(word);
    ew_page_more(page, coded ? " $'" : " '");
    for (const unsigned char *byte = (const unsigned char *)word; *byte; byte++)
        if (coded && (*byte < ' ' || *byte >= 0x7F || *byte == '\'' || *byte == '\\'))
            ew_page_more(page, "\\%03o", *byte);
        else if (*byte == '\'')
            ew_page_more(page, "'\\''");
        else
            ew_page_more(page, "%c", *byte);
    ew_page_more(page, "'");
}

/* How many words from this one to leave out: a folder's options would refuse to run again, and a
 * budget gives way to the one that was reached. Options may be abbreviated. */
static size_t words_to_drop(const char *word, bool new_budget) {
    static const struct {
        const char *name;
        bool has_value, is_budget;
    } options[] = {{"--out", true, false},
                   {"--resume", false, false},
                   {"--overwrite", false, false},
                   {"--time", true, true},
                   {"--evaluations", true, true}};
    ew_text name = {word, strcspn(word, "=")};
    for (size_t i = 0; i < EW_COUNT(options); i++)
        if (name.length > 2 && strncmp(word, options[i].name, name.length) == 0 &&
            (new_budget || !options[i].is_budget))
            return options[i].has_value && !word[name.length] ? 2 : 1;
    return 0;
}

void ew_page_command(ew_page *page, double evaluations) {
    const json_t *words = ew_json_at(ew_page_document(page), "run.arguments");
    size_t count = json_array_size(words);
    if (count < 2)
        return;
    bool new_budget = isfinite(evaluations), in_options = true;
    ew_page_text(page, "This command repeats the run%s:",
                 new_budget ? ", with the budget at which it was stopped" : "");
    ew_page_code(page, "evowatt");
    for (size_t i = 1; i < count; i++) {
        const char *word = ew_json_text(json_array_get(words, i), "");
        size_t dropped = in_options ? words_to_drop(word, new_budget) : 0;
        in_options &= strcmp(word, "--") != 0;
        if (dropped)
            i += dropped - 1;
        else
            write_word(page, word);
        if (i == 1 && new_budget)
            ew_page_more(page, " --evaluations %.0f", evaluations);
    }
}
