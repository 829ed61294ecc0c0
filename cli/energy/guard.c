#include "cli/energy/guard.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"

void recover_clocks(void) {
    ew_journal_report journal;
    ew_error error;
    if (ew_clocks_recover(&journal, &error) != EW_OK)
        fprintf(stderr, "evowatt: warning: an earlier run left clocks changed: %s\n",
                error.message);
    else if (journal.settings && !journal.in_use)
        fputs("evowatt: restored the clocks that a killed run had left changed\n", stderr);
}

static size_t count_settable(const ew_clocks *clocks) {
    size_t settable = 0;
    const char *told = "";
    for (size_t i = 0; i < ew_clocks_count(clocks); i++) {
        const char *refusal = ew_clocks_report(clocks, i).refusal;
        settable += !refusal;
        if (refusal && strcmp(refusal, told) != 0)
            fprintf(stderr, "evowatt: warning: %s\n", told = refusal);
    }
    return settable;
}

ew_status open_clocks(guarded_clocks *guarded, ew_error *error) {
    EW_TRY(ew_clocks_new(&guarded->clocks, error));
    if (ew_clocks_count(guarded->clocks))
        EW_TRY(ew_clocks_acquire(guarded->clocks, error));
    if (count_settable(guarded->clocks))
        return ew_clocks_guard(guarded->clocks,
                               (char *[]){"/proc/self/exe", "clocks", "--restore", "--wait", NULL},
                               error);
    fprintf(stderr, "evowatt: warning: %s, so --set-clocks does nothing\n",
            ew_clocks_count(guarded->clocks)
                ? "no clock can be set"
                : "this machine shows neither cpufreq nor a GPU's clocks");
    close_clocks(guarded);
    return EW_OK;
}

bool close_clocks(guarded_clocks *guarded) {
    ew_error error;
    bool restored = !guarded->clocks || ew_clocks_restore(guarded->clocks, &error) == EW_OK;
    if (!restored)
        fprintf(stderr, "evowatt: warning: %s\n", error.message);
    ew_clocks_free(guarded->clocks);
    *guarded = (guarded_clocks){0};
    return restored;
}
