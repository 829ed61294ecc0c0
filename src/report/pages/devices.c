/* What `devices` found on this machine. */
#include "report/pages/run/run.h"

static void write_worker(ew_page *page, const json_t *device) {
    ew_page_cell(page, "%s", ew_json_text(device, "id"));
    ew_page_cell(page, "%s", "");
    ew_page_hardware(page, device);
    ew_page_more(page, ", %s", ew_show_bytes(ew_json_number(device, "memory_bytes")).text);
    if (ew_json_at(device, "driver")) {
        ew_page_cell(page, "%s", "");
        ew_page_cell(page, "%s", ew_json_text(device, "driver"));
    }
    ew_page_cell(page, "%s", "");
    if (ew_json_is_true(device, "auto"))
        ew_page_cell(page, "used by auto%s",
                     ew_json_at(device, "isa") ? "" : " when the job is long enough");
    else
        ew_page_cell(page, "not used by auto: %s", ew_json_text(device, "reason"));
}

void ew_devices_page(ew_page *page, const json_t *document) {
    if (!ew_page_needs(page, "result.devices", JSON_ARRAY))
        return;
    const json_t *result = ew_json_at(document, "result");
    size_t count = ew_json_size(result, "devices");
    ew_page_lead(page, "This machine has %zu worker%s.", count, ew_plural(count));
    ew_page_table(page, "Worker|Hardware");
    EW_JSON_EACH (device, ew_json_at(result, "devices"))
        write_worker(page, device);
    if (ew_json_size(result, "unavailable"))
        ew_page_section(page, "Unavailable");
    EW_JSON_EACH (device, ew_json_at(result, "unavailable"))
        ew_page_text(page, "%s: %s%s%s", ew_json_text(device, "id"), ew_json_text(device, "name"),
                     *ew_json_text(device, "name") ? ": " : "", ew_json_text(device, "reason"));
    ew_page_section(page, "Energy sensors");
    if (ew_json_size(result, "sensors") == 0)
        ew_page_text(page, "There is none, so energy is estimated.");
    ew_page_sensors(page, ew_json_at(result, "sensors"), true);
    ew_page_gaps(page, ew_json_at(result, "unavailable_sensors"));
}
