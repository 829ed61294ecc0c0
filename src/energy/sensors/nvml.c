/* NVIDIA's GPUs: the energy counter of Volta and later, or else samples of the power. */
#include <errno.h>

#include "energy/sensors/nvml_api.h"
#include "energy/sensors/sensor.h"

static int read_energy(ew_sensor *sensor, uint64_t *millijoules) {
    const ew_nvml *nvml = sensor->driver;
    unsigned long long count;
    if (EW_NVML_CALL(nvml, nvmlDeviceGetTotalEnergyConsumption, sensor->device, &count))
        return EIO;
    *millijoules = count;
    return 0;
}

/* A GPU that is asked too often may answer 0. */
static int read_power(ew_sensor *sensor, uint64_t *milliwatts) {
    const ew_nvml *nvml = sensor->driver;
    unsigned count;
    if (EW_NVML_CALL(nvml, nvmlDeviceGetPowerUsage, sensor->device, &count) || !count)
        return EIO;
    *milliwatts = count;
    return 0;
}

static void add_gpu(ew_sensors *sensors, const ew_nvml_gpu *gpu) {
    ew_sensor sensor = {.report = {.id = gpu->id,
                                   .name = gpu->name,
                                   .pci_address = gpu->pci_address,
                                   .parts = EW_PART_GPU,
                                   .counted = true,
                                   .note = gpu->shared,
                                   .tick_seconds = 0.1},
                        .per_unit = 1e3,
                        .driver = sensors->nvml,
                        .device = gpu->handle};
    sensor.report.sampled = read_energy(&sensor, &sensor.last) != 0;
    sensor.read = sensor.report.sampled ? read_power : read_energy;
    if (sensor.report.sampled && read_power(&sensor, &sensor.last) != 0)
        ew_sensors_add_gap(sensors, gpu->id, EW_PART_GPU,
                           ew_sensors_text(sensors,
                                           "%s reports neither energy nor power; if it is a "
                                           "virtual GPU, measure on the host",
                                           gpu->name));
    else
        ew_sensors_add(sensors, &sensor);
}

static void find(ew_sensors *sensors) {
    ew_nvml *nvml = sensors->nvml = ew_arena_allocate(&sensors->memory, 1, sizeof *nvml);
    sensors->out_of_memory |= !nvml;
    ew_error cause;
    if (nvml && ew_nvml_open(nvml, &cause) == EW_SYSTEM_ERROR)
        ew_sensors_add_gap(sensors, "nvml", EW_PART_GPU,
                           ew_sensors_text(sensors, "%s", cause.message));
    for (size_t i = 0; nvml && i < nvml->count; i++)
        if (nvml->gpus[i].visible)
            add_gpu(sensors, &nvml->gpus[i]);
}

const ew_sensor_source ew_nvml_source = {.find = find, .loads_driver = true};
