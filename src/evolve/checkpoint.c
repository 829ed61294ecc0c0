#include "evolve/checkpoint.h"

#include "base/error.h"

const char *ew_checkpoint_transfer_settings(ew_record *record,
                                            const ew_checkpoint_setting *settings, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t stored = settings[i].value;
        EW_RECORD_VALUE(record, stored);
        if (stored != settings[i].value)
            return settings[i].name;
    }
    return NULL;
}

ew_status ew_checkpoint_refuse(const char *path, const char *changed_setting, ew_error *error) {
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s is from a run with a different " EW_OWN_WORDS
                   "; resume with what that run had, or "
                   "start again in another folder",
                   path, changed_setting);
}

ew_status ew_checkpoint_check_end(const ew_record *record, const char *path, ew_error *error) {
    if (record->failed || record->position != record->size)
        return EW_FAIL(error, EW_BAD_INPUT, "%s is damaged; start again in another folder", path);
    return EW_OK;
}
