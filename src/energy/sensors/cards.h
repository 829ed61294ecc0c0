/* The cards under hwmon, and which of AMD's this process may use. */
#ifndef EW_ENERGY_SENSORS_CARDS_H
#define EW_ENERGY_SENSORS_CARDS_H

#include <stdbool.h>
#include <stddef.h>

enum { EW_MOST_AMD_CARDS = 32, EW_PCI_ADDRESS = 32 };

/* Where the chip's device link leads to no PCI function, the address is that of no device. */
void ew_chip_pci_address(const char *folder, char address[EW_PCI_ADDRESS]);

typedef struct ew_amd_card {
    char chip[24]; /* its folder in class/hwmon */
    char id[32], pci_address[EW_PCI_ADDRESS];
    char uuid[40]; /* as ROCm spells it */
    bool apu;      /* its power holds the CPU's */
    bool visible;
} ew_amd_card;

typedef struct ew_amd_cards {
    ew_amd_card list[EW_MOST_AMD_CARDS]; /* by PCI address, as ROCm numbers them */
    size_t count;
} ew_amd_cards;

void ew_amd_cards_find(ew_amd_cards *cards);
/* Reading any of its figures would wake it, and keep it awake. */
bool ew_chip_is_asleep(const char *folder);

#endif
