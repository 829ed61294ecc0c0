/* Which devices are found, on machines that the doubles invent. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/devices/support.h"

static void invent(const char *cuda_devices, const char *opencl_platforms) {
    setenv("EW_CUDA_DOUBLE_DEVICES", cuda_devices, 1);
    setenv("EW_OPENCL_DOUBLE_PLATFORMS", opencl_platforms, 1);
}

static void assert_auto_uses(const char *expected) {
    ew_device_info infos[EW_MOST_DEVICES];
    char ids[EW_MOST_DEVICES * sizeof infos->id] = "";
    for (size_t i = 0, count = ew_devices_for_auto(infos), used = 0; i < count; i++)
        used += (size_t)snprintf(ids + used, sizeof ids - used, "%s%s", i ? "," : "", infos[i].id);
    assert_string_equal(ids, expected);
}

static void assert_refused(const char *id, const char *reason) {
    ew_device_info info;
    ew_error error;
    assert_int_equal(ew_device_find(id, &info, &error), EW_BAD_INPUT);
    assert_mentions(&error, id);
    assert_mentions(&error, reason);
}

static bool are_same(const char *first, const char *second) {
    ew_device_info a, b;
    ew_error error;
    assert_ok(ew_device_find(first, &a, &error), error);
    assert_ok(ew_device_find(second, &b, &error), error);
    assert_int_equal(ew_device_same(&a, &b), ew_device_same(&b, &a));
    return ew_device_same(&a, &b);
}

/* This runs first, since no driver is ever unloaded. */
TEST(only_the_named_driver_is_loaded) {
    assert_refused("vulkan:0", "such as cpu, cuda:0");
    assert_refused("cuda", "such as cpu, cuda:0");
    assert_refused("opencl:", "such as cpu, cuda:0");
    assert_null(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD));
    assert_true(are_same("cuda:0", "cuda:0"));
    assert_null(dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD));
    int starts = count_logged("cuda init");
    assert_true(are_same("opencl:0", "opencl:0"));
    assert_int_equal(count_logged("cuda init"), starts);
    assert_int_equal(count_logged("cuda open"), 0);
}

TEST(no_driver_leaves_only_the_cpu) {
    invent("0", "none");
    assert_auto_uses("");
    assert_refused("opencl:0", "no OpenCL driver is installed");
    assert_refused("cuda:0", "finds no device");
}

TEST(an_empty_or_broken_platform_spares_the_others) {
    invent("0", "empty;gpu;broken;gpu");
    assert_auto_uses("opencl:0,opencl:1");
    assert_refused("opencl:2", "the last is opencl:1, and the platform 'test double 0' has no");
    invent("0", "broken");
    assert_refused("opencl:0", "CL_OUT_OF_RESOURCES");
}

TEST(a_gpu_seen_through_both_drivers_is_one_worker) {
    invent("2", "pci=1,uuid=0,pci=5");
    assert_auto_uses("cuda:0,cuda:1,opencl:2");
    assert_true(are_same("cuda:1", "opencl:0"));
    assert_true(are_same("cuda:0", "opencl:1"));
    assert_false(are_same("cuda:0", "opencl:0"));
}

TEST(a_gpu_seen_through_two_platforms_is_one_worker) {
    invent("0", "pci=0;pci=0");
    assert_auto_uses("opencl:0");
}

TEST(opencl_takes_over_a_gpu_that_cuda_cannot_use) {
    invent("1", "pci=0");
    setenv("EW_CUDA_DOUBLE_VERSION", "12040", 1);
    assert_auto_uses("opencl:0");
}

TEST(gpus_of_one_name_and_no_id_are_all_workers) {
    invent("2", "gpu,gpu;gpu");
    setenv("EW_CUDA_DOUBLE_IDS", "none", 1);
    assert_auto_uses("cuda:0,cuda:1,opencl:0,opencl:1,opencl:2");
}

TEST(slices_of_one_gpu_are_all_workers) {
    invent("2", "pci=0");
    setenv("EW_CUDA_DOUBLE_IDS", "slices", 1);
    assert_auto_uses("cuda:0,cuda:1");
}

TEST(the_cpu_is_used_through_opencl_only_by_name) {
    invent("0", "cpu,gpu");
    assert_auto_uses("opencl:1");
    assert_false(are_same("opencl:0", "opencl:1"));
}

TEST(an_unusable_device_keeps_its_number_and_says_why) {
    invent("0", "inexact,old,small,offline,mute,gpu");
    assert_auto_uses("opencl:5");
    assert_refused("opencl:0", "correctly rounded");
    assert_refused("opencl:1", "OpenCL 1.2");
    assert_refused("opencl:2", "hold 64 items");
    assert_refused("opencl:3", "not available");
    assert_refused("opencl:4", "fails to describe");
}

TEST(a_busy_device_fails_the_opening) {
    ew_device_info info;
    ew_error error;
    void *device;
    invent("0", "busy");
    assert_ok(ew_device_find("opencl:0", &info, &error), error);
    assert_int_equal(info.type->open(&info, &device, &error), EW_SYSTEM_ERROR);
    assert_mentions(&error, "CL_DEVICE_NOT_AVAILABLE");
}

int main(void) {
    const struct CMUnitTest tests[] = {SANDBOXED(only_the_named_driver_is_loaded),
                                       SANDBOXED(no_driver_leaves_only_the_cpu),
                                       SANDBOXED(an_empty_or_broken_platform_spares_the_others),
                                       SANDBOXED(a_gpu_seen_through_both_drivers_is_one_worker),
                                       SANDBOXED(a_gpu_seen_through_two_platforms_is_one_worker),
                                       SANDBOXED(opencl_takes_over_a_gpu_that_cuda_cannot_use),
                                       SANDBOXED(gpus_of_one_name_and_no_id_are_all_workers),
                                       SANDBOXED(slices_of_one_gpu_are_all_workers),
                                       SANDBOXED(the_cpu_is_used_through_opencl_only_by_name),
                                       SANDBOXED(an_unusable_device_keeps_its_number_and_says_why),
                                       SANDBOXED(a_busy_device_fails_the_opening)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
