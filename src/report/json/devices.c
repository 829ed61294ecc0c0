#include "report/json/json.h"

static json_t *worker_json(const ew_device_report *device) {
    return json_pack("{ss ss sI ss* so* ss* sb ss*}", "id", device->id, "name", device->name,
                     "memory_bytes", (json_int_t)device->memory, "isa", device->isa, "threads",
                     device->isa ? json_integer(device->threads) : NULL, "driver", device->driver,
                     "auto", device->automatic, "reason", device->reason);
}

ew_status ew_report_of_devices(const ew_inventory *inventory, const ew_meter *meter, double seconds,
                               ew_report **report, ew_error *error) {
    json_t *devices = json_array(), *unavailable = json_array();
    for (size_t i = 0; i < ew_inventory_count(inventory); i++) {
        ew_device_report device = ew_inventory_report(inventory, i);
        if (device.usable)
            ew_json_push(&devices, worker_json(&device));
        else
            ew_json_push(&unavailable, json_pack("{ss ss* ss}", "id", device.id, "name",
                                                 device.name, "reason", device.reason));
    }
    json_t *result =
        json_pack("{so so so so}", "devices", devices, "unavailable", unavailable, "sensors",
                  ew_json_sensors(meter, NULL), "unavailable_sensors", ew_json_gaps(meter));
    return ew_json_finish("devices", result, json_pack("{sf}", "seconds", seconds), report, error);
}
