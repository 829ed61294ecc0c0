/* An AMD card's power cap, in microwatts under hwmon. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "energy/clocks/state.h"
#include "energy/sensors/sysfs.h"

enum { MICRO = 1000000, STEP_WATTS = 5 };
/* Many cards state a least cap of 0, which the driver takes for "the default". */
static const double LEAST_SHARE = 0.25;
static const char CAP[] = "power1_cap";

static const char *chip_folder(char folder[PATH_MAX], const char *chip) {
    char chips[PATH_MAX];
    return ew_sysfs_join(folder, ew_sysfs_path(chips, "class/hwmon"), chip);
}

/* 0 if it cannot be read. */
static uint32_t microwatts(const char *chip, const char *file) {
    char folder[PATH_MAX];
    uint64_t number = 0;
    ew_sysfs_number(chip_folder(folder, chip), file, &number);
    return number <= UINT32_MAX ? (uint32_t)number : 0;
}

static ew_status refuse(const char *chip, int cause, ew_error *error) {
    char folder[PATH_MAX];
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot write %s/%s: %s%s", chip_folder(folder, chip),
                   CAP, strerror(cause),
                   cause == EACCES || cause == EROFS ? "; run as root, outside any container" : "");
}

static ew_status write_cap(const char *chip, uint32_t cap, ew_error *error) {
    char folder[PATH_MAX], text[16];
    snprintf(text, sizeof text, "%u", cap);
    int cause = ew_sysfs_says(chip_folder(folder, chip), "name", "amdgpu")
                    ? ew_sysfs_write(folder, CAP, text)
                    : ENODEV;
    return cause ? refuse(chip, cause, error) : EW_OK;
}

static ew_status apply(const void *context, ew_error *error) {
    const ew_clock_request *request = context;
    return write_cap(request->clock->card->chip, (uint32_t)round(request->level * MICRO), error);
}

static double observe(const ew_clocks *clocks, const ew_clock *clock) {
    (void)clocks;
    uint32_t cap = microwatts(clock->card->chip, CAP);
    return cap ? (double)cap / MICRO : NAN;
}

static ew_status set(ew_clocks *clocks, const ew_clock *clock, double level, double *accepted,
                     ew_error *error) {
    ew_saved saved = {.kind = EW_SAVED_AMD_CAP, .high = microwatts(clock->card->chip, CAP)};
    if (!saved.high)
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot read the power cap of %s", clock->device);
    memcpy(saved.text, clock->card->chip, sizeof clock->card->chip);
    ew_status status = ew_journal_change(&clocks->journal, &saved, apply,
                                         &(ew_clock_request){clocks, clock, level}, error);
    *accepted = observe(clocks, clock);
    return status;
}

ew_status ew_amdgpu_restore(const ew_saved *saved, ew_error *error) {
    if (strchr(saved->text, '/'))
        return refuse(saved->text, ENODEV, error);
    EW_TRY(write_cap(saved->text, saved->high, error));
    if (microwatts(saved->text, CAP) == saved->high)
        return EW_OK;
    return EW_FAIL(error, EW_SYSTEM_ERROR, "amdgpu:%s ignored its old power cap", saved->text);
}

static void list_caps(ew_clock *clock, uint32_t cap) {
    uint32_t least = microwatts(clock->card->chip, "power1_cap_min");
    ew_clock_add_level(clock, (double)cap / MICRO);
    for (uint32_t watts = (uint32_t)ceil((least ? least : LEAST_SHARE * cap) / MICRO);
         watts < cap / MICRO; watts += STEP_WATTS)
        ew_clock_add_level(clock, watts);
}

void ew_amdgpu_find(ew_clocks *clocks) {
    static const ew_clock_driver driver = {.set = set, .observe = observe};
    ew_amd_cards *cards = &clocks->amd_cards;
    ew_amd_cards_find(cards);
    for (const ew_amd_card *card = cards->list; card < cards->list + cards->count; card++) {
        char folder[PATH_MAX], path[PATH_MAX];
        uint32_t cap = card->visible ? microwatts(card->chip, CAP) : 0;
        if (!cap)
            continue;
        ew_clock *clock = &clocks->list[clocks->count++];
        *clock = (ew_clock){.driver = &driver,
                            .kind = EW_CLOCK_POWER_LIMIT,
                            .device = card->id,
                            .pci_address = card->pci_address,
                            .card = card};
        list_caps(clock, cap);
        if (access(ew_sysfs_join(path, chip_folder(folder, card->chip), CAP), W_OK) != 0)
            refuse(card->chip, errno, &clock->refusal);
    }
}
