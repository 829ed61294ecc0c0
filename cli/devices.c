#include "base/clock.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/document.h"
#include "cli/options.h"

static const char USAGE[] =
    "Usage: evowatt devices [--json]\n\n"
    "Lists the devices that --devices may name, and the energy sensors. Says which\n"
    "devices 'auto' uses, and why anything is unavailable.\n";

static const option_spec output_options[] = {
    {"json", NULL, OPTION_FLAG, 0, "print one JSON object"}, {0}};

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
    ew_report *report = NULL;
    if (status == EW_OK)
        status =
            ew_report_of_devices(inventory, meter, ew_clock_seconds() - started, &report, error);
    if (status == EW_OK)
        status = print_report(report, json, stdout, error);
    ew_report_free(report);
    ew_meter_free(meter);
    ew_inventory_free(inventory);
    return status;
}
