#include "energy/sensors/cards.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "energy/sensors/sysfs.h"

void ew_chip_pci_address(const char *folder, char address[EW_PCI_ADDRESS]) {
    char link[PATH_MAX], device[PATH_MAX];
    unsigned domain = 0, bus = 0, slot = 0;
    if (realpath(ew_sysfs_join(link, folder, "device"), device))
        sscanf(strrchr(device, '/'), "/%x:%x:%x", &domain, &bus, &slot);
    snprintf(address, EW_PCI_ADDRESS, "%04x:%02x:%02x", domain, bus, slot);
}

bool ew_chip_is_asleep(const char *folder) {
    return ew_sysfs_says(folder, "device/power/runtime_status", "suspended");
}

/* Slurm's cgroups and containers withhold a card's device file, and ROCm then numbers the rest. */
static void check_device_file(const char *path, void *context) {
    char name[64], file[PATH_MAX];
    snprintf(name, sizeof name, "../dev/dri%s", strrchr(path, '/'));
    if (ew_sysfs_has(ew_sysfs_root(), "../dev/dri") &&
        access(ew_sysfs_path(file, name), R_OK) != 0 && (errno == EPERM || errno == ENOENT))
        ((ew_amd_card *)context)->visible = false;
}

static void add_card(const char *folder, void *context) {
    ew_amd_cards *cards = context;
    if (cards->count == EW_MOST_AMD_CARDS || !ew_sysfs_says(folder, "name", "amdgpu"))
        return;
    /* Only an APU has the north bridge's voltage. */
    ew_amd_card card = {.apu = ew_sysfs_says(folder, "in1_label", "vddnb"), .visible = true};
    char text[64];
    snprintf(card.chip, sizeof card.chip, "%s", strrchr(folder, '/') + 1);
    snprintf(card.id, sizeof card.id, "amdgpu:%s", card.chip);
    ew_chip_pci_address(folder, card.pci_address);
    ew_sysfs_text(folder, "device/unique_id", text, sizeof text);
    snprintf(card.uuid, sizeof card.uuid, "GPU-%.32s", text);
    snprintf(text, sizeof text, "class/hwmon/%s/device/drm", card.chip);
    ew_sysfs_each(text, "renderD", check_device_file, &card);
    size_t place = cards->count++;
    for (; place && strcmp(cards->list[place - 1].pci_address, card.pci_address) > 0; place--)
        cards->list[place] = cards->list[place - 1];
    cards->list[place] = card;
}

typedef struct numbering {
    ew_amd_card *cards[EW_MOST_AMD_CARDS];
    size_t count;
} numbering;

/* A number, or the start of just one card's UUID. */
static ew_amd_card *find_entry(const numbering *known, const char *entry, size_t length) {
    char *end;
    unsigned long number = strtoul(entry, &end, 10);
    if (isdigit((unsigned char)*entry))
        return end == entry + length && number < known->count ? known->cards[number] : NULL;
    ew_amd_card *found = NULL;
    size_t matches = 0;
    for (size_t i = 0; i < known->count && length > strlen("GPU-"); i++)
        if (strncasecmp(known->cards[i]->uuid, entry, length) == 0)
            found = known->cards[i], matches++;
    return matches == 1 ? found : NULL;
}

/* An entry that names nothing ends the list. */
static void narrow(numbering *known, const char *list) {
    numbering kept = {.count = 0};
    if (!list)
        return;
    for (; list && kept.count < known->count; list = strchr(list, ',')) {
        list += strspn(list, ", ");
        if (!(kept.cards[kept.count] = find_entry(known, list, strcspn(list, ", "))))
            break;
        kept.count++;
    }
    *known = kept;
}

void ew_amd_cards_find(ew_amd_cards *cards) {
    static const char *const names[] = {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES",
                                        "GPU_DEVICE_ORDINAL"};
    numbering known = {.count = 0};
    cards->count = 0;
    ew_sysfs_each("class/hwmon", "hwmon", add_card, cards);
    for (ew_amd_card *card = cards->list; card < cards->list + cards->count; card++) {
        if (card->visible)
            known.cards[known.count++] = card;
        card->visible = false;
    }
    /* HIP counts within what ROCr leaves. But Slurm gives both the same list, for the same cards.
     */
    const char *outer = getenv("ROCR_VISIBLE_DEVICES"), *inner = NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names && !inner; i++)
        inner = getenv(names[i]);
    narrow(&known, outer);
    narrow(&known, inner && outer && strcmp(inner, outer) == 0 ? NULL : inner);
    for (size_t i = 0; i < known.count; i++)
        known.cards[i]->visible = true;
}
