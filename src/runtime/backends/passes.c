#include "base/clock.h"
#include "runtime/backends/backend.h"

int ew_run_passes(const ew_pass_runner *runner, void *device, int slot, const ew_launch *launch) {
    size_t count;
    ew_pass *passes = ew_launch_passes(launch, &count);
    if (count == 0)
        return runner->enqueue(
            device, slot, &(ew_pass){.groups = launch->groups, .group_size = launch->group_size});
    double started = 0;
    int result = 0;
    for (ew_pass *pass = passes; pass < passes + count && !result; pass++) {
        if (pass->starts_clock) {
            result = runner->drain(device);
            started = ew_clock_seconds();
        }
        if (!result)
            result = runner->enqueue(device, slot, pass);
        if (!result && pass->stops_clock) {
            result = runner->drain(device);
            pass->seconds = ew_clock_seconds() - started;
        }
    }
    return result;
}
