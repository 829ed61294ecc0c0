/* An objective from a user's source file. One text is compiled for the CPU and for any device. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "optimize/objectives/objective.h"
#include "optimize/objectives/source/compiler.h"
#include "optimize/objectives/source/scan.h"
#include "optimize/objectives/text_file.h"

/* The build makes these from the files in kernels/optimize. */
extern const char ew_language_text[], ew_adapter_text[];

/* Only a guess, which trials on the real thing make up for. */
static const double FLOPS_A_VARIABLE = 30;

/* #line makes every compiler name the user's file and line. NULL without memory. */
static char *wrap(const char *path, const char *text, uint32_t variables) {
    char *whole = NULL;
    size_t size;
    FILE *stream = open_memstream(&whole, &size);
    if (!stream)
        return NULL;
    fprintf(stream, "#define EW_VARIABLES %u\n%s#line 1 \"", variables, ew_language_text);
    for (const char *at = path; *at; at++) {
        if (strchr("\"\\?", *at))
            fputc('\\', stream);
        fputc((unsigned char)*at < ' ' ? ' ' : *at, stream);
    }
    fprintf(stream, "\"\n%s\n\n#line 1 \"what evowatt expects\"\n%s", text, ew_adapter_text);
    bool failed = ferror(stream);
    if (fclose(stream) == 0 && !failed)
        return whole;
    free(whole);
    return NULL;
}

static bool names_the_objective(const char *text) {
    for (ew_source_word word; ew_next_word(&text, &word);)
        if (word.called && strcmp(word.text, "objective") == 0)
            return true;
    return false;
}

/* A function of the C library that the language does not replace, or another floating type. */
static void find_vendors(ew_objective *objective, const char *text) {
    bool after_long = false;
    for (ew_source_word word; ew_next_word(&text, &word);
         after_long = strcmp(word.text, "long") == 0) {
        char definition[sizeof word.text + 16];
        snprintf(definition, sizeof definition, "#define %s(", word.text);
        bool too_long = after_long && strcmp(word.text, "double") == 0;
        if (too_long || strcmp(word.text, "float") == 0 ||
            (word.called && dlsym(objective->library, word.text) &&
             !strstr(ew_language_text, definition))) {
            snprintf(objective->vendors, sizeof objective->vendors, "%s",
                     too_long ? "long double" : word.text);
            return;
        }
    }
}

static ew_status adopt(ew_objective *objective, const char *path, const char *text,
                       ew_error *error) {
    ew_objective_form *form = objective->form;
    objective->name = strdup(path);
    objective->text = wrap(path, text, (uint32_t)form->variables);
    if (!objective->name || !objective->text)
        return EW_FAIL_MEMORY(error);
    ew_status status = ew_compile_and_load(objective->text, &objective->library, error);
    /* The compiler would blame the text that follows the user's. */
    if (status == EW_BAD_INPUT && ew_unclosed_line(text))
        return EW_FAIL(error, status, "%s:%zu: this '{' is never closed", path,
                       ew_unclosed_line(text));
    EW_TRY(status);
    const int *counts = dlsym(objective->library, "ew_counts");
    objective->solver = (ew_solver *)dlsym(objective->library, "ew_solve");
    if (!counts || !objective->solver || counts[0] < 1 || counts[1] < 0 || counts[2] < 0 ||
        (int64_t)counts[0] + counts[1] + counts[2] > EW_OBJECTIVE_MOST_OUTPUTS)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "%s: OBJECTIVES must be at least 1, CONSTRAINTS and EQUALITIES at least 0, and all "
            "together at most %d",
            path, EW_OBJECTIVE_MOST_OUTPUTS);
    form->objectives = counts[0];
    form->constraints = counts[1] + counts[2];
    form->work = counts[0] + form->constraints;
    objective->facts.equalities = (uint32_t)counts[2];
    objective->operations[0] = (ew_objective_operation){
        "objective", 1, FLOPS_A_VARIABLE * form->variables, form->variables, form->work, 0};
    /* Line ends do not count, so that a checkpoint survives an editor that changes them. */
    for (const char *line = text; *line; line += strspn(line, "\r\n")) {
        objective->facts.identity = ew_hash(objective->facts.identity, line, strcspn(line, "\r\n"));
        line += strcspn(line, "\r\n");
    }
    find_vendors(objective, text);
    ew_objective_finish(objective, objective->name);
    return EW_OK;
}

static ew_status make(const char *path, char *text, uint32_t variables, ew_objective **objective,
                      ew_error *error) {
    EW_TRY(ew_drop_includes(path, text, error));
    if (!names_the_objective(text))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s must define: double objective(const double *x, int n)", path);
    ew_objective_form head = {.variables = (int)variables, .stages = 1};
    *objective = ew_objective_new(EW_SOURCE, head, sizeof head);
    return *objective ? adopt(*objective, path, text, error) : EW_FAIL_MEMORY(error);
}

ew_status ew_objective_from_source(const char *path, uint32_t variables, ew_objective **objective,
                                   ew_error *error) {
    *objective = NULL;
    if (variables < 1 || variables > EW_OBJECTIVE_MOST_VARIABLES)
        return EW_FAIL(error, EW_BAD_INPUT, "a source file takes 1 to %d variables; give --dim",
                       EW_OBJECTIVE_MOST_VARIABLES);
    char *text;
    EW_TRY(ew_read_text_file(path, &text, error));
    ew_status status = make(path, text, variables, objective, error);
    free(text);
    if (status != EW_OK) {
        ew_objective_free(*objective);
        *objective = NULL;
    }
    return status;
}
