/* Unpacks and parses a part in small steps, within limits that no real workbook comes near. */
#include <stdlib.h>

#include "base/array.h"
#include "io/readers/xlsx/xlsx.h"

/* Real sheets compress by 5 to 50 times, so a large part beyond MOST_PACKING is refused as a zip
 * bomb. A cell holds at most 32,767 characters. */
enum {
    STEP_SIZE = 1 << 15,
    MOST_PACKING = 200,
    ALWAYS_UNPACKED = 1 << 24,
    LONGEST_TEXT = 1 << 18,
    MOST_IDLE_STEPS = 32,
    DEEPEST = 64
};

char *ew_xlsx_extend(ew_xlsx_bytes *bytes, size_t count) {
    if (!EW_RESERVE(bytes->start, bytes->capacity, bytes->length + count + 1) || !bytes->start)
        return NULL;
    bytes->length += count;
    bytes->start[bytes->length] = '\0';
    return bytes->start + bytes->length - count;
}

ew_status ew_xlsx_fail_damaged(const ew_workbook *book, const char *cause, ew_error *error) {
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s is damaged: %s; copy or download it again, or save it anew from a "
                   "spreadsheet program",
                   book->name, cause);
}

static ew_status fail_in_part(const ew_xlsx_part *part, const char *cause, ew_error *error) {
    char located[400];
    snprintf(located, sizeof located, "%s (in %s)", cause, ew_show(part->path).text);
    return ew_xlsx_fail_damaged(part->book, located, error);
}

/* Without its prefix, a name is the same in the strict and the transitional namespaces. */
static const char *local_name(const char *name) {
    for (const char *letter = name; *letter; letter++)
        if (*letter == ':')
            return letter + 1;
    return name;
}

const char *ew_xlsx_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2) {
        const char *own = local_name(*attributes);
        if (*own == *name && strcmp(own, name) == 0 && strncmp(*attributes, "xmlns:", 6) != 0)
            return attributes[1];
    }
    return "";
}

bool ew_xlsx_is_true(const char *value) {
    return strcmp(value, "1") == 0 || strcmp(value, "true") == 0;
}

size_t ew_xlsx_index(ew_text text) {
    size_t index = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!ew_is_digit(text.start[i]) || i == 9)
            return SIZE_MAX;
        index = 10 * index + (size_t)(text.start[i] - '0');
    }
    return text.length ? index : SIZE_MAX;
}

/* Writers escape control characters as _x000D_, and the _ of text that looks like that. */
static bool starts_escape(const char *text) {
    return *text == '_' && strncmp(text, "_x00", 4) == 0 && text[4] >= '0' && text[4] <= '7' &&
           text[5] && strchr("0123456789ABCDEFabcdef", text[5]) && text[6] == '_';
}

ew_text ew_xlsx_part_text(ew_xlsx_part *part, size_t start) {
    if (part->text.length <= start)
        return ew_text_of("");
    char *text = part->text.start + start;
    size_t length = 0;
    for (size_t i = 0; i < part->text.length - start; length++) {
        bool escaped = starts_escape(text + i);
        text[length] = (char)(escaped ? strtol(text + i + 4, NULL, 16) : text[i]);
        i += escaped ? 7 : 1;
    }
    part->text.length = 0;
    ew_blank_controls(text, length);
    return ew_text_trim((ew_text){text, length});
}

/* Expat may call a handler once more after it was stopped. */
static void settle(ew_xlsx_part *part, ew_status status) {
    part->idle_steps = 0;
    part->status = status;
    if (status != EW_OK)
        XML_StopParser(part->parser, XML_FALSE);
}

static void XMLCALL on_start(void *user, const char *name, const char **attributes) {
    ew_xlsx_part *part = user;
    if (part->status != EW_OK)
        return;
    name = local_name(name);
    part->depth++;
    /* Japanese text carries its pronunciation, which is not part of it. */
    if (name[0] == 'r' && name[1] == 'P' && strcmp(name, "rPh") == 0)
        part->phonetic_depth = part->depth;
    part->collecting = (*name == 'v' || *name == 't') && !name[1] && !part->phonetic_depth;
    settle(part, part->depth > DEEPEST ? fail_in_part(part, "elements nest too deeply", part->error)
                                       : part->handle(part, name, attributes, part->error));
}

static void XMLCALL on_end(void *user, const char *name) {
    ew_xlsx_part *part = user;
    if (part->status != EW_OK)
        return;
    if (part->depth-- == part->phonetic_depth)
        part->phonetic_depth = 0;
    part->collecting = false;
    settle(part, part->handle(part, local_name(name), NULL, part->error));
}

static void XMLCALL on_text(void *user, const char *text, int length) {
    ew_xlsx_part *part = user;
    part->idle_steps = 0;
    if (part->status != EW_OK || !part->collecting)
        return;
    char *end = ew_xlsx_extend(&part->text, (size_t)length);
    if (!end)
        settle(part, EW_FAIL_MEMORY(part->error));
    else if (part->text.length > LONGEST_TEXT)
        settle(part, fail_in_part(part, "a text is longer than any cell holds", part->error));
    else
        memcpy(end, text, (size_t)length);
}

/* The format forbids these, and without one there is no entity to expand or fetch. */
static void XMLCALL on_doctype(void *user, const char *name, const char *system, const char *public,
                               int has_subset) {
    (void)name, (void)system, (void)public, (void)has_subset;
    ew_xlsx_part *part = user;
    settle(part, fail_in_part(part, "it declares XML entities or a DOCTYPE, as no workbook may",
                              part->error));
}

ew_status ew_xlsx_part_open(ew_xlsx_part *part, ew_error *error) {
    const ew_workbook *book = part->book;
    zip_stat_t facts;
    if (book->api.zip_stat(book->zip, part->path, ZIP_FL_NOCASE, &facts) != 0)
        return fail_in_part(part, "a part is missing", error);
    zip_uint64_t packed = facts.comp_size < book->packed_size ? facts.comp_size : book->packed_size;
    if (facts.size > ALWAYS_UNPACKED && facts.size / MOST_PACKING > packed)
        return EW_XLSX_FAIL_TOO_LARGE(book, error);
    part->left = facts.size;
    part->file = book->api.zip_fopen_index(book->zip, facts.index, 0);
    if (!part->file)
        return fail_in_part(part, book->api.zip_strerror(book->zip), error);
    part->parser = XML_ParserCreate(NULL);
    if (!part->parser)
        return EW_FAIL_MEMORY(error);
    XML_SetUserData(part->parser, part);
    XML_SetElementHandler(part->parser, on_start, on_end);
    XML_SetCharacterDataHandler(part->parser, on_text);
    XML_SetStartDoctypeDeclHandler(part->parser, on_doctype);
    return EW_OK;
}

ew_status ew_xlsx_part_step(ew_xlsx_part *part, ew_error *error) {
    part->error = error;
    void *buffer = XML_GetBuffer(part->parser, STEP_SIZE);
    if (!buffer)
        return EW_FAIL_MEMORY(error);
    zip_int64_t count = part->book->api.zip_fread(part->file, buffer, STEP_SIZE);
    if (count < 0)
        return fail_in_part(part, part->book->api.zip_file_strerror(part->file), error);
    if ((zip_uint64_t)count > part->left)
        return fail_in_part(part, "a part is larger than it declares", error);
    part->left -= (zip_uint64_t)count;
    part->ended = count == 0;
    /* Expat holds an unfinished tag whole, and scans it again at each step. */
    if (++part->idle_steps > MOST_IDLE_STEPS)
        return fail_in_part(part, "a tag or comment never ends", error);
    if (XML_ParseBuffer(part->parser, (int)count, part->ended) == XML_STATUS_OK ||
        part->status != EW_OK)
        return part->status;
    enum XML_Error code = XML_GetErrorCode(part->parser);
    return code == XML_ERROR_NO_MEMORY ? EW_FAIL_MEMORY(error)
                                       : fail_in_part(part, XML_ErrorString(code), error);
}

void ew_xlsx_part_close(ew_xlsx_part *part) {
    if (part->file)
        part->book->api.zip_fclose(part->file);
    XML_ParserFree(part->parser);
    free(part->text.start);
}

ew_status ew_xlsx_part_read(ew_xlsx_part part, ew_error *error) {
    ew_status status = ew_xlsx_part_open(&part, error);
    while (status == EW_OK && !part.ended)
        status = ew_xlsx_part_step(&part, error);
    ew_xlsx_part_close(&part);
    return status;
}
