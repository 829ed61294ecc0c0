/* The CUDA back end against the doubles of the driver and NVRTC. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "tests/devices/support.h"

static const char ADD_ONE[] = "output[item] = input[item] + 1;";

static void start(test_device *device, const char *id) {
    open_test_device(device, id);
    assert_ok(build_statements(device, ADD_ONE), device->error);
}

static void assert_works(test_device *device) {
    uint32_t output = 0;
    assert_ok(run_on_word(device, 41, &output), device->error);
    assert_int_equal(output, 42);
}

static void assert_runs_with(const char *driver) {
    test_device device;
    start(&device, "cuda:0");
    assert_string_equal(device.info.driver, driver);
    assert_works(&device);
    device.type->close(device.state);
}

static void assert_unavailable(const char *reason) {
    ew_device_info info;
    ew_error error;
    assert_int_equal(ew_device_find("cuda:0", &info, &error), EW_BAD_INPUT);
    assert_mentions(&error, reason);
}

TEST(the_cubin_of_a_later_minor_version_loads) {
    setenv("EW_CUDA_DOUBLE_VERSION", "12000", 1);
    setenv("EW_NVRTC_DOUBLE_VERSION", "12080", 1);
    assert_runs_with("CUDA 12.0, NVRTC 12.8, sm_90");
}

TEST(a_later_major_version_is_refused_with_advice) {
    setenv("EW_CUDA_DOUBLE_VERSION", "12040", 1);
    assert_unavailable("NVRTC 13.0 is too new for a driver of CUDA 12.4");
}

TEST(a_device_newer_than_the_compiler_gets_ptx_if_its_driver_takes_it) {
    setenv("EW_CUDA_DOUBLE_SM", "120", 1);
    setenv("EW_NVRTC_DOUBLE_NEWEST_SM", "90", 1);
    assert_runs_with("CUDA 13.0, NVRTC 13.0, sm_120 through PTX");
    setenv("EW_NVRTC_DOUBLE_VERSION", "13010", 1);
    assert_unavailable("too new");
}

TEST(other_obstacles_are_named) {
    setenv("EW_CUDA_DOUBLE_SM", "61", 1);
    assert_unavailable("no longer supports sm_61");
    setenv("EW_CUDA_DOUBLE_FAULT", "prohibited", 1);
    assert_unavailable("compute mode");
    setenv("EW_CUDA_DOUBLE_DEVICES", "0", 1);
    assert_unavailable("CUDA_VISIBLE_DEVICES");
    setenv("EW_CUDA_DOUBLE_FAULT", "init", 1);
    assert_unavailable("CUDA_ERROR_SYSTEM_DRIVER_MISMATCH");
}

TEST(the_compiler_is_found_by_its_versioned_name_unless_a_file_is_named) {
    const char *named = getenv("EVOWATT_NVRTC");
    char *before = strdup(named ? named : "");
    setenv("EVOWATT_NVRTC", "./missing.so", 1);
    assert_unavailable("missing.so");
    unsetenv("EVOWATT_NVRTC");
    setenv("EW_NVRTC_DOUBLE_VERSION", "13070", 1);
    assert_runs_with("CUDA 13.0, NVRTC 13.7, sm_90");
    setenv("EVOWATT_NVRTC", before, 1);
    free(before);
}

TEST(a_context_that_cannot_be_made_fails_the_opening) {
    ew_device_info info;
    ew_error error;
    void *device;
    setenv("EW_CUDA_DOUBLE_FAULT", "open", 1);
    assert_ok(ew_device_find("cuda:0", &info, &error), error);
    assert_int_equal(info.type->open(&info, &device, &error), EW_SYSTEM_ERROR);
    assert_mentions(&error, "CUDA_ERROR_DEVICE_UNAVAILABLE");
}

TEST(a_module_that_does_not_load_fails_the_build) {
    test_device device;
    start(&device, "cuda:0");
    setenv("EW_CUDA_DOUBLE_FAULT", "load", 1);
    assert_int_equal(build_statements(&device, ADD_ONE), EW_SYSTEM_ERROR);
    assert_mentions(&device.error, "CUDA_ERROR_INVALID_IMAGE");
    assert_int_equal(count_logged("nvrtc compile"), 2); /* the cached one was not trusted */
    device.type->close(device.state);
}

TEST(a_lost_device_is_reported_and_closes_without_leaks) {
    static const char *const faults[] = {"launch:2", "wait:2"};
    for (int i = 0; i < 2; i++) {
        test_device device;
        uint32_t output;
        setenv("EW_CUDA_DOUBLE_FAULT", faults[i], 1);
        start(&device, "cuda:0");
        assert_works(&device);
        assert_int_equal(run_on_word(&device, 0, &output), EW_SYSTEM_ERROR);
        assert_mentions(&device.error, "CUDA_ERROR_LAUNCH_FAILED");
        device.type->close(device.state);
    }
    assert_int_equal(count_logged("cuda close"), 2);
}

TEST(any_allocation_may_lack_memory) {
    static const char *const faults[] = {"memory:1", "memory:2", "memory:3", "memory:4"};
    for (int i = 0; i < 4; i++) {
        test_device device;
        uint32_t word = 0;
        setenv("EW_CUDA_DOUBLE_FAULT", faults[i], 1);
        start(&device, "cuda:0");
        ew_status status = device.type->upload(device.state, sizeof word, 0,
                                               (ew_bytes){&word, sizeof word}, &device.error);
        if (status == EW_OK)
            status = run_on_word(&device, 0, &word);
        assert_int_equal(status, EW_NO_MEMORY);
        assert_mentions(&device.error, "CUDA_ERROR_OUT_OF_MEMORY");
        device.type->close(device.state);
    }
}

TEST(buffers_and_compiled_kernels_are_reused) {
    test_device device;
    start(&device, "cuda:0");
    assert_ok(build_statements(&device, ADD_ONE), device.error);
    for (int i = 0; i < 5; i++)
        assert_works(&device);
    device.type->close(device.state);
    assert_int_equal(count_logged("cuda allocate"), 3);
    assert_int_equal(count_logged("nvrtc compile"), 1);
    setenv("EW_NVRTC_DOUBLE_VERSION", "13010", 1);
    assert_runs_with("CUDA 13.0, NVRTC 13.1, sm_90");
    assert_int_equal(count_logged("nvrtc compile"), 2);
}

TEST(one_thread_drives_a_sound_device_beside_a_faulty_one) {
    test_device sound, faulty;
    uint32_t output = 42;
    setenv("EW_CUDA_DOUBLE_DEVICES", "2", 1);
    setenv("EW_CUDA_DOUBLE_FAULT", "wrong", 1);
    setenv("EW_CUDA_DOUBLE_DELAY", "0.02", 1);
    setenv("EW_CUDA_DOUBLE_FAULT_DEVICE", "1", 1);
    start(&sound, "cuda:0");
    start(&faulty, "cuda:1");
    assert_works(&sound);
    double started = ew_clock_seconds();
    assert_ok(run_on_word(&faulty, 41, &output), faulty.error);
    assert_true(ew_clock_seconds() - started > 0.019);
    assert_int_not_equal(output, 42);
    faulty.type->close(faulty.state);
    assert_works(&sound);
    sound.type->close(sound.state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SANDBOXED(the_cubin_of_a_later_minor_version_loads),
        SANDBOXED(a_later_major_version_is_refused_with_advice),
        SANDBOXED(a_device_newer_than_the_compiler_gets_ptx_if_its_driver_takes_it),
        SANDBOXED(other_obstacles_are_named),
        SANDBOXED(the_compiler_is_found_by_its_versioned_name_unless_a_file_is_named),
        SANDBOXED(a_context_that_cannot_be_made_fails_the_opening),
        SANDBOXED(a_module_that_does_not_load_fails_the_build),
        SANDBOXED(a_lost_device_is_reported_and_closes_without_leaks),
        SANDBOXED(any_allocation_may_lack_memory),
        SANDBOXED(buffers_and_compiled_kernels_are_reused),
        SANDBOXED(one_thread_drives_a_sound_device_beside_a_faulty_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
