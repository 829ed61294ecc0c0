#include "evowatt/devices.h"
#include "base/clock.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/document.h"
#include "cli/energy/output.h"
#include "cli/options.h"

static const char USAGE[] =
    "Usage: evowatt devices [--json]\n\n"
    "Lists the workers that --devices may name, which of them 'auto' uses, and the energy\n"
    "sensors, and says why anything is unavailable.\n";

static const option_spec output_options[] = {
    {"json", NULL, OPTION_FLAG, 0, "print one JSON object"}, {0}};

static void print_worker(const ew_device_report *device) {
    printf("%-10s %s\n%-10s %.1f GiB, ", device->id, device->name, "",
           (double)device->memory / (1 << 30));
    if (device->isa)
        printf("%s, %d thread%s\n", device->isa, device->threads, device->threads == 1 ? "" : "s");
    else
        printf("%s\n", device->driver);
    if (device->automatic)
        printf("%-10s used by auto%s\n", "", device->isa ? "" : " when the job is long enough");
    else
        printf("%-10s not used by auto: %s\n", "", device->reason);
}

static void print_text(const ew_inventory *inventory, const ew_meter *meter) {
    for (size_t i = 0; i < ew_inventory_count(inventory); i++) {
        ew_device_report device = ew_inventory_report(inventory, i);
        if (device.usable)
            print_worker(&device);
    }
    const char *heading = "\nUnavailable:\n";
    for (size_t i = 0; i < ew_inventory_count(inventory); i++) {
        ew_device_report device = ew_inventory_report(inventory, i);
        if (device.usable)
            continue;
        printf("%s%-10s %s%s%s\n", heading, device.id, device.name ? device.name : "",
               device.name ? ": " : "", device.reason);
        heading = "";
    }
    print_sensors(meter);
}

static json_t *worker_as_json(const ew_device_report *device) {
    return json_pack("{ss ss sI ss* so* ss* sb ss*}", "id", device->id, "name", device->name,
                     "memory_bytes", (json_int_t)device->memory, "isa", device->isa, "threads",
                     device->isa ? json_integer(device->threads) : NULL, "driver", device->driver,
                     "auto", device->automatic, "reason", device->reason);
}

static ew_status print_json(const ew_inventory *inventory, const ew_meter *meter, double seconds,
                            ew_error *error) {
    json_t *devices = json_array(), *unavailable = json_array();
    for (size_t i = 0; i < ew_inventory_count(inventory); i++) {
        ew_device_report device = ew_inventory_report(inventory, i);
        if (device.usable)
            ew_json_push(&devices, worker_as_json(&device));
        else
            ew_json_push(&unavailable, json_pack("{ss ss* ss}", "id", device.id, "name",
                                                 device.name, "reason", device.reason));
    }
    json_t *result =
        json_pack("{so so so so}", "devices", devices, "unavailable", unavailable, "sensors",
                  ew_json_sensors(meter, NULL), "unavailable_sensors", ew_json_gaps(meter));
    return print_document(
        ew_json_document("devices", result, json_pack("{sf}", "seconds", seconds)), error);
}

ew_status command_devices(int count, char **arguments, ew_error *error) {
    bool json = false;
    const option_group groups[] = {{"Output", output_options, &json}, {0}};
    command_line line = {.usage = USAGE, .groups = groups};
    ew_status status = parse_command_line(&line, count, arguments, error);
    ew_arena_free(&line.lists);
    if (status != EW_OK || line.helped)
        return status;
    double started = ew_clock_seconds();
    ew_inventory *inventory;
    EW_TRY(ew_inventory_new(&inventory, error));
    ew_meter *meter;
    status = ew_meter_new(NULL, &meter, error);
    if (status == EW_OK && json)
        status = print_json(inventory, meter, ew_clock_seconds() - started, error);
    else if (status == EW_OK)
        print_text(inventory, meter);
    ew_meter_free(meter);
    ew_inventory_free(inventory);
    return status;
}
