/* The calls that R can make. */
#include "glue.h"

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

typedef struct call {
    routine *work;
    SEXP given;
    holdings held;
} call;

static SEXP run(void *data) {
    call *own = data;
    SEXP out = PROTECT(new_list());
    own->work(own->given, &own->held, out);
    SEXP finished = finish_list(out);
    UNPROTECT(1);
    return finished;
}

static void release(void *data) {
    holdings *held = data;
    ew_predictions_free(held->predictions);
    ew_selection_free(held->selection);
    if (held->runtime)
        ew_runtime_free(held->runtime);
    if (held->meter)
        ew_meter_free(held->meter);
    ew_named_model_free(held->model);
    ew_header_free(held->header);
    ew_typed_table_free(held->typed);
}

static SEXP call_library(SEXP name, SEXP given) {
    static const struct {
        const char *name;
        routine *work;
    } routines[] = {{"type", type_table},
                    {"recode", recode_column},
                    {"select", run_selection},
                    {"apply", apply_model},
                    {"describe", describe_names},
                    {"match", match_names},
                    {"match_exactly", match_names_exactly},
                    {"save", save_model},
                    {"load", load_model}};
    for (size_t i = 0; i < sizeof routines / sizeof *routines; i++) {
        call own = {.work = routines[i].work, .given = given};
        if (strcmp(routines[i].name, CHAR(Rf_asChar(name))) == 0)
            return R_ExecWithCleanup(run, &own, release, &own.held);
    }
    Rf_error("the library has no such call");
}

attribute_visible void R_init_evowatt(DllInfo *library) {
    static const R_CallMethodDef calls[] = {
        {"call_library", (DL_FUNC)(void (*)(void))call_library, 2}, {0}};
    R_registerRoutines(library, NULL, calls, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
}
