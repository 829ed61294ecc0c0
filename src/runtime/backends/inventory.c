#include "evowatt/devices.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/limits.h"
#include "runtime/backends/backend.h"
#include "runtime/backends/cpu/isa.h"
#include "runtime/backends/cpu/name.h"

struct ew_inventory {
    ew_device_catalogue catalogue;
    char cpu_name[128];
    ew_device_report cpu;
    ew_error why_not_auto[]; /* one an entry of the device catalogue */
};

ew_status ew_inventory_new(ew_inventory **inventory, ew_error *error) {
    *inventory = NULL;
    ew_isa isa;
    EW_TRY(ew_isa_choose(NULL, &isa, error));
    ew_device_catalogue catalogue;
    ew_device_catalogue_fill(&catalogue);
    ew_inventory *made = calloc(1, sizeof *made + catalogue.count * sizeof(ew_error));
    if (!made)
        return EW_FAIL_MEMORY(error);
    made->catalogue = catalogue;
    for (size_t i = 0; i < catalogue.count; i++)
        ew_device_catalogue_suits_auto(&catalogue, i, &made->why_not_auto[i]);
    ew_cpu_name(made->cpu_name, sizeof made->cpu_name);
    made->cpu = (ew_device_report){.id = "cpu",
                                   .name = made->cpu_name,
                                   .isa = ew_isa_name(isa),
                                   .threads = ew_allowed_threads(),
                                   .memory = ew_allowed_memory(),
                                   .usable = true,
                                   .automatic = true};
    *inventory = made;
    return EW_OK;
}

void ew_inventory_free(ew_inventory *inventory) {
    free(inventory);
}

size_t ew_inventory_count(const ew_inventory *inventory) {
    return 1 + inventory->catalogue.count;
}

static const char *unless_empty(const char *text) {
    return *text ? text : NULL;
}

ew_device_report ew_inventory_report(const ew_inventory *inventory, size_t entry) {
    if (entry == 0)
        return inventory->cpu;
    const ew_device_info *info = &inventory->catalogue.entries[entry - 1];
    const char *reason = unless_empty(inventory->why_not_auto[entry - 1].message);
    return (ew_device_report){.id = info->id,
                              .name = unless_empty(info->name),
                              .driver = unless_empty(info->driver),
                              .memory = info->memory,
                              .usable = !*info->problem,
                              .automatic = !reason,
                              .reason = reason};
}
