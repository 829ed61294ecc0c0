#include "optimize/objectives/transfer.h"

#include <dlfcn.h>
#include <string.h>

#include "base/error.h"
#include "optimize/objectives/objective.h"
#include "optimize/objectives/source/compiler.h"

static void transfer_arrays(ew_record *record, const ew_objective *objective) {
    ew_record_bytes(record, objective->form, objective->form_bytes);
    ew_record_bytes(record, objective->box,
                    3 * sizeof(double) * (size_t)objective->form->variables);
}

void ew_objective_write(const ew_objective *objective, ew_record *record) {
    ew_record_bytes(record, (void *)objective, sizeof *objective);
    EW_RECORD_VALUE(record, *objective->form);
    ew_record_text(record, NULL, objective->facts.name);
    ew_record_text(record, NULL, objective->text);
    transfer_arrays(record, objective);
}

static char *read_text(ew_record *record) {
    ew_arena arena = {0};
    const char *text = ew_record_text(record, &arena, NULL);
    char *copy = text ? strdup(text) : NULL;
    record->failed |= text && !copy;
    ew_arena_free(&arena);
    return copy;
}

/* The pointers of `sent` are another process's, and say only whether they were NULL. */
static void adopt(ew_objective *objective, const ew_objective *sent) {
    size_t variables = sent->facts.variables;
    objective->facts = sent->facts;
    objective->facts.name = objective->name;
    objective->facts.lower = sent->facts.lower ? objective->box : NULL;
    objective->facts.upper = sent->facts.upper ? objective->box + variables : NULL;
    objective->facts.optimum = sent->facts.optimum ? objective->box + 2 * variables : NULL;
    memcpy(objective->vendors, sent->vendors, sizeof sent->vendors);
    for (int stage = 0; stage < EW_MOST_STAGES; stage++) {
        objective->operations[stage] = sent->operations[stage];
        objective->operations[stage].name = ""; /* only rank 0 explains a mapping */
    }
}

/* Whether the sizes agree with each other, and fit in the `left` bytes of the message. */
static bool is_sound(const ew_objective *sent, const ew_objective_form *head, size_t left) {
    return (unsigned)sent->family <= EW_SOURCE && sent->form_bytes >= sizeof *head &&
           sent->form_bytes <= left && head->variables > 0 &&
           (size_t)head->variables <= left / (3 * sizeof(double)) &&
           sent->facts.variables == (uint32_t)head->variables &&
           sent->facts.objectives == (uint32_t)head->objectives &&
           sent->facts.constraints == (uint32_t)head->constraints && head->stages > 0 &&
           head->stages <= EW_MOST_STAGES && head->work > 0;
}

static ew_status refuse_damaged(ew_error *error) {
    return EW_FAIL(error, EW_SYSTEM_ERROR, "the objective that rank 0 sent is damaged");
}

ew_status ew_objective_read(ew_record *record, ew_objective **objective, ew_error *error) {
    ew_objective sent = {0};
    ew_objective_form head = {0};
    EW_RECORD_VALUE(record, sent);
    EW_RECORD_VALUE(record, head);
    *objective = NULL;
    if (record->failed || !is_sound(&sent, &head, record->size - record->position))
        return refuse_damaged(error);
    ew_objective *made = *objective = ew_objective_new(sent.family, head, sent.form_bytes);
    if (!made)
        return EW_FAIL_MEMORY(error);
    made->name = read_text(record);
    made->text = read_text(record);
    transfer_arrays(record, made);
    if (record->failed || memcmp((char *)made->form, (char *)&head, sizeof head) != 0 ||
        !made->name || (made->family == EW_SOURCE && !made->text))
        return refuse_damaged(error);
    adopt(made, &sent);
    return EW_OK;
}

ew_status ew_objective_load(ew_objective *objective, ew_error *error) {
    if (objective->family != EW_SOURCE)
        return EW_OK;
    EW_TRY(ew_compile_and_load(objective->text, &objective->library, error));
    objective->solver = (ew_solver *)dlsym(objective->library, "ew_solve");
    return objective->solver ? EW_OK : EW_FAIL(error, EW_SYSTEM_ERROR, "%s", dlerror());
}
