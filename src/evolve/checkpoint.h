/* What the checkpoints of all searches share. `path` is for messages. */
#ifndef EW_EVOLVE_CHECKPOINT_H
#define EW_EVOLVE_CHECKPOINT_H

#include "base/record.h"

/* Something that decides the result, or a hash of it. */
typedef struct ew_checkpoint_setting {
    const char *name;
    uint64_t value;
} ew_checkpoint_setting;

/* Writes the settings, or reads them and returns the name of the first that differs. */
const char *ew_checkpoint_transfer_settings(ew_record *record,
                                            const ew_checkpoint_setting *settings, size_t count);

ew_status ew_checkpoint_refuse(const char *path, const char *changed_setting, ew_error *error);

/* Fails unless all of the record was read, and without a fault. */
ew_status ew_checkpoint_check_end(const ew_record *record, const char *path, ew_error *error);

#endif
