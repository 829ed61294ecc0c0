/* Follows the archive's relationships to the workbook, and from there to one sheet. */
#include <stdlib.h>

#include "base/array.h"
#include "io/readers/xlsx/xlsx.h"

enum { MOST_SHEETS = 1 << 16 };

typedef struct listed_sheet {
    const char *name, *part; /* a chart has no part here */
    bool hidden;
} listed_sheet;

typedef struct contents {
    ew_workbook *book;
    const char *main_part; /* NULL while the archive's own relationships are read */
    ew_text folder;        /* from which targets are reached, with its slash */
    ew_string_set ids;     /* of the worksheets' relationships */
    const char **parts;    /* for each id */
    listed_sheet *sheets;
    size_t part_capacity, sheet_count, sheet_capacity;
} contents;

static char *joined(ew_workbook *book, ew_text first, const char *second) {
    size_t size = first.length + strlen(second) + 1;
    char *text = ew_arena_allocate(&book->arena, size, 1);
    if (text)
        snprintf(text, size, "%.*s%s", (int)first.length, first.start, second);
    return text;
}

/* With its slash. */
static ew_text folder_of(ew_text path) {
    while (path.length > 0 && path.start[path.length - 1] != '/')
        path.length--;
    return path;
}

static ew_status resolve(contents *found, const char *target, const char **path, ew_error *error) {
    ew_text folder = found->folder;
    for (;; target = strchr(target, '/') + 1) {
        if (*target == '/')
            folder.length = 0;
        else if (strncmp(target, "../", 3) == 0 && folder.length > 0)
            folder = folder_of((ew_text){folder.start, folder.length - 1});
        else if (strncmp(target, "./", 2) != 0)
            break;
    }
    *path = joined(found->book, folder, target);
    return *path ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status on_relationship(ew_xlsx_part *part, const char *name, const char **attributes,
                                 ew_error *error) {
    contents *found = part->user;
    ew_workbook *book = part->book;
    if (!attributes || strcmp(name, "Relationship") != 0)
        return EW_OK;
    const char *kind = strrchr(ew_xlsx_attribute(attributes, "Type"), '/');
    const char *target = ew_xlsx_attribute(attributes, "Target");
    if (!kind)
        return EW_OK;
    if (strcmp(kind, "/officeDocument") == 0 && !found->main_part)
        return resolve(found, target, &found->main_part, error);
    if (strcmp(kind, "/sharedStrings") == 0 && !book->strings_part)
        return resolve(found, target, &book->strings_part, error);
    if (strcmp(kind, "/styles") == 0 && !book->styles_part)
        return resolve(found, target, &book->styles_part, error);
    if (strcmp(kind, "/worksheet") != 0)
        return EW_OK;
    uint32_t index =
        ew_string_set_add(&found->ids, ew_text_of(ew_xlsx_attribute(attributes, "Id")));
    if (index == EW_NONE || !EW_RESERVE(found->parts, found->part_capacity, (size_t)index + 1))
        return EW_FAIL_MEMORY(error);
    return resolve(found, target, &found->parts[index], error);
}

static ew_status on_workbook(ew_xlsx_part *part, const char *name, const char **attributes,
                             ew_error *error) {
    contents *found = part->user;
    ew_workbook *book = part->book;
    if (!attributes)
        return EW_OK;
    if (strcmp(name, "workbookPr") == 0)
        book->from_1904 |= ew_xlsx_is_true(ew_xlsx_attribute(attributes, "date1904"));
    if (strcmp(name, "calcPr") == 0)
        book->wants_calculation = ew_xlsx_is_true(ew_xlsx_attribute(attributes, "fullCalcOnLoad"));
    if (strcmp(name, "sheet") != 0)
        return EW_OK;
    if (found->sheet_count == MOST_SHEETS)
        return ew_xlsx_fail_damaged(book, "it lists over 65,536 sheets", error);
    const char *own_name = joined(book, ew_text_of(""), ew_xlsx_attribute(attributes, "name"));
    if (!own_name || !EW_RESERVE(found->sheets, found->sheet_capacity, found->sheet_count + 1))
        return EW_FAIL_MEMORY(error);
    uint32_t index =
        ew_string_set_find(&found->ids, ew_text_of(ew_xlsx_attribute(attributes, "id")));
    const char *state = ew_xlsx_attribute(attributes, "state");
    found->sheets[found->sheet_count++] = (listed_sheet){
        own_name, index == EW_NONE ? NULL : found->parts[index], strcasestr(state, "hidden")};
    return EW_OK;
}

static ew_status refuse_other(const ew_workbook *book, const char *main_part, ew_error *error) {
    if (book->api.zip_name_locate(book->zip, "content.xml", 0) >= 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s is an OpenDocument file (.ods), which evowatt does not read; save it as "
                       ".xlsx or CSV",
                       book->name);
    if (main_part && strcasestr(main_part, ".bin"))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s is a binary workbook (.xlsb), which evowatt does not read; save it as "
                       ".xlsx or CSV",
                       book->name);
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s is a zip archive but no Excel workbook; unpack it, and name the table in it",
                   book->name);
}

static ew_status list_sheets(contents *found, ew_error *error) {
    static const char root[] = "_rels/.rels";
    ew_workbook *book = found->book;
    if (book->api.zip_name_locate(book->zip, root, ZIP_FL_NOCASE) >= 0)
        EW_TRY(
            ew_xlsx_part_read((ew_xlsx_part){book, root, on_relationship, .user = found}, error));
    const char *main_part = found->main_part;
    if (!main_part || strcasestr(main_part, ".bin"))
        return refuse_other(book, main_part, error);
    found->folder = folder_of(ew_text_of(main_part));
    char relationships[512];
    snprintf(relationships, sizeof relationships, "%.*s_rels/%s.rels", (int)found->folder.length,
             main_part, main_part + found->folder.length);
    EW_TRY(ew_xlsx_part_read((ew_xlsx_part){book, relationships, on_relationship, .user = found},
                             error));
    EW_TRY(ew_xlsx_part_read((ew_xlsx_part){book, main_part, on_workbook, .user = found}, error));
    return found->sheet_count ? EW_OK : refuse_other(book, NULL, error);
}

/* By name, then by name in any letter case, then by number among the tabs that are shown. */
static const listed_sheet *choose(const contents *found, const char *wanted) {
    const listed_sheet *end = found->sheets + found->sheet_count, *like = NULL, *numbered = NULL;
    size_t number = wanted ? ew_xlsx_index(ew_text_of(wanted)) : 0, shown = 0;
    for (const listed_sheet *sheet = found->sheets; sheet < end; sheet++) {
        if (wanted ? strcmp(sheet->name, wanted) == 0 : sheet->part && !sheet->hidden)
            return sheet;
        if (wanted && ew_text_is_like(ew_text_trim(ew_text_of(sheet->name)), wanted))
            like = sheet;
        if (!sheet->hidden && ++shown == number)
            numbered = sheet;
    }
    return like ? like : numbered;
}

static ew_status take_sheet(const contents *found, const char *wanted, ew_error *error) {
    ew_workbook *book = found->book;
    const listed_sheet *chosen = choose(found, wanted);
    for (const listed_sheet *sheet = found->sheets; sheet < found->sheets + found->sheet_count;
         sheet++)
        if (sheet != chosen && sheet->part)
            ew_tally_add(&book->other_sheets, sheet->name);
    if (chosen && chosen->part) {
        book->sheet_name = chosen->name;
        book->sheet_part = chosen->part;
        return EW_OK;
    }
    if (book->other_sheets.count == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "%s has no sheet of cells", book->name);
    ew_listing others = ew_tally_list(&book->other_sheets);
    if (!wanted)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has only hidden sheets of cells; name one with --sheet: %s", book->name,
                       others.text);
    return EW_FAIL(error, EW_BAD_INPUT, "%s has no sheet of cells named '%s'; --sheet takes %s",
                   book->name, ew_show(wanted).text, others.text);
}

ew_status ew_xlsx_find_sheet(ew_workbook *book, const char *wanted, ew_error *error) {
    contents found = {.book = book, .folder = ew_text_of("")};
    ew_status status = list_sheets(&found, error);
    if (status == EW_OK)
        status = take_sheet(&found, wanted, error);
    ew_string_set_free(&found.ids);
    free(found.parts);
    free(found.sheets);
    return status;
}
