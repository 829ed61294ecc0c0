/* test_back_end ID: what every back end promises, on the device with that id. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/devices/support.h"

enum { LANES = EW_MOST_GROUP_SIZE, MOST_GROUPS = 9, MOST_ITEMS = MOST_GROUPS * LANES };

static const char *tested_id;
static const char ADD_ONE[] = "output[item] = input[item] + 1;";

/* Reverses each group's words, through shared memory and the scratch. */
static const char REVERSE[] = "EW_SHARED ew_u32 words[128];\n"
                              "words[EW_LANE] = input[item];\n"
                              "EW_BARRIER();\n"
                              "scratch[item] = words[EW_LANES - 1 - EW_LANE];\n"
                              "output[item] = scratch[item] + (ew_u32)resident[0];";

static void upload(test_device *device, const ew_bytes *parts, size_t count) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += parts[i].size;
    for (size_t i = 0, offset = 0; i < count; offset += parts[i++].size)
        if (parts[i].size)
            assert_ok(device->type->upload(device->state, total, offset, parts[i], &device->error),
                      device->error);
}

static void start(test_device *device, const char *statements) {
    open_test_device(device, tested_id);
    assert_ok(build_statements(device, statements), device->error);
    upload(device, &(ew_bytes){&(float){7}, sizeof(float)}, 1);
}

static void submit_counting(test_device *device, int slot, uint32_t groups, uint32_t first) {
    uint32_t input[MOST_ITEMS];
    size_t size = sizeof *input * groups * LANES;
    for (uint32_t i = 0; i < groups * LANES; i++)
        input[i] = first + i;
    ew_launch launch = {.input = {input, size},
                        .output_size = size,
                        .scratch_size = size,
                        .groups = groups,
                        .group_size = LANES};
    assert_ok(device->type->submit(device->state, slot, &launch, &device->error), device->error);
    explicit_bzero(input, sizeof input);
}

static const void *wait_for(test_device *device, int slot) {
    const void *output = NULL;
    assert_ok(device->type->wait(device->state, slot, &output, &device->error), device->error);
    return output;
}

static void assert_reversed(const uint32_t *output, uint32_t groups, uint32_t first) {
    for (uint32_t i = 0; i < groups * LANES; i++)
        assert_int_equal(output[i], first + i / LANES * LANES + (LANES - 1 - i % LANES) + 7);
}

TEST(slots_overlap_while_their_buffers_grow_and_shrink) {
    static const uint32_t groups[] = {1, 2, 3, MOST_GROUPS, 1, 4, MOST_GROUPS};
    test_device device;
    start(&device, REVERSE);
    submit_counting(&device, 0, groups[0], 0);
    for (int turn = 0; turn + 1 < (int)(sizeof groups / sizeof *groups); turn++) {
        submit_counting(&device, (turn + 1) % 2, groups[turn + 1], 10000 * (turn + 1));
        assert_reversed(wait_for(&device, turn % 2), groups[turn], 10000 * turn);
    }
    device.type->close(device.state); /* with a launch in flight */
}

TEST(an_output_outlives_the_other_slots_launches) {
    test_device device;
    start(&device, REVERSE);
    submit_counting(&device, 0, 2, 100);
    submit_counting(&device, 1, 1, 200);
    const uint32_t *kept = wait_for(&device, 1);
    assert_reversed(wait_for(&device, 0), 2, 100);
    submit_counting(&device, 0, MOST_GROUPS, 300);
    assert_reversed(wait_for(&device, 0), MOST_GROUPS, 300);
    assert_reversed(kept, 1, 200);
    device.type->close(device.state);
}

TEST(uploaded_parts_give_the_same_bits_as_on_the_host) {
    static float values[3][MOST_ITEMS], expected[MOST_ITEMS];
    for (int i = 0; i < MOST_ITEMS; i++) {
        float a = values[0][i] = 1 + (float)i / 7, b = values[1][i] = 3 / (1 + (float)i);
        float c = values[2][i] = (float)(i % 11) / 13;
        expected[i] = sqrtf(a * b + c) / fmaf(a, c, b);
    }
    test_device device;
    start(&device, "float a = resident[item], b = resident[input[0] + item];\n"
                   "float c = resident[2 * input[0] + item];\n"
                   "((EW_GLOBAL float *)output)[item] = EW_SQRT(a * b + c) / EW_FMA(a, c, b);");
    const ew_bytes parts[] = {
        {values[0], sizeof *values}, {NULL, 0}, {values[1], 2 * sizeof *values}};
    upload(&device, parts, 3);
    memset(values, 0, sizeof values);
    uint32_t stride = MOST_ITEMS;
    ew_launch launch = {.input = {&stride, sizeof stride},
                        .output_size = sizeof expected,
                        .scratch_size = 0,
                        .groups = MOST_GROUPS,
                        .group_size = LANES};
    assert_ok(device.type->submit(device.state, 1, &launch, &device.error), device.error);
    assert_memory_equal(wait_for(&device, 1), expected, sizeof expected);
    device.type->close(device.state);
}

TEST(a_new_program_replaces_the_old) {
    test_device device;
    uint32_t output = 0;
    start(&device, REVERSE);
    assert_ok(build_statements(&device, ADD_ONE), device.error);
    assert_ok(run_on_word(&device, 41, &output), device.error);
    assert_int_equal(output, 42);
    device.type->close(device.state);
}

TEST(a_cached_program_runs_and_a_damaged_one_is_rebuilt) {
    for (int round = 0; round < 3; round++) {
        test_device device;
        uint32_t output = 0;
        start(&device, ADD_ONE);
        assert_ok(run_on_word(&device, 1, &output), device.error);
        assert_int_equal(output, 2);
        device.type->close(device.state);
        char *path = only_cached_file();
        if (round == 1)
            assert_int_equal(truncate(path, 100), 0);
        free(path);
    }
}

TEST(a_failed_build_shows_the_log) {
    test_device device;
    open_test_device(&device, tested_id);
    assert_int_equal(build_statements(&device, "output[0] = undeclared_name;"), EW_SYSTEM_ERROR);
    assert_mentions(&device.error, "cannot compile the kernel");
    assert_mentions(&device.error, "undeclared_name");
    assert_null(strchr(device.error.message, '\n'));
    device.type->close(device.state);
}

/* CUDA gives more than 48 KiB only on request. */
TEST(a_pass_may_have_all_the_shared_memory_that_the_device_claims) {
    static const char source[] =
        "#ifdef __OPENCL_VERSION__\n"
        "#define KERNEL __kernel\n#define GLOBAL __global\n#define LAST , __local double "
        "*ew_shared\n"
        "#else\n"
        "#define KERNEL extern \"C\" __global__\n#define GLOBAL\n#define LAST\n"
        "extern __shared__ double ew_shared[];\n"
        "#endif\n"
        "typedef struct { unsigned words[12]; } plan;\n"
        "KERNEL void ew_kernel(GLOBAL int *resident, GLOBAL int *input, GLOBAL int *output,\n"
        "                      GLOBAL int *scratch, plan own LAST) {\n"
        "    ew_shared[own.words[0]] = 2 * input[0];\n"
        "    output[0] = (int)ew_shared[own.words[0]];\n"
        "}";
    test_device device;
    start(&device, ADD_ONE);
    assert_ok(device.type->build(device.state, 1, source, &device.error), device.error);
    uint32_t bytes = (uint32_t)fmax(sizeof(double), device.info.traits.group_shared);
    ew_pass pass = {1, 1, 1, bytes, .words = {bytes / sizeof(double) - 1}};
    ew_launch launch = {.input = {&(int){21}, sizeof(int)}, .output_size = sizeof(int)};
    EW_RECORD_VALUE(&launch.passes, pass);
    assert_ok(device.type->submit(device.state, 0, &launch, &device.error), device.error);
    assert_int_equal(*(const int *)wait_for(&device, 0), 42);
    ew_record_free(&launch.passes);
    device.type->close(device.state);
}

TEST(a_buffer_beyond_the_device_is_a_lack_of_memory) {
    test_device device;
    start(&device, ADD_ONE);
    ew_launch launch = {.input = {&(uint32_t){0}, 4},
                        .output_size = 4,
                        .scratch_size = (size_t)1 << 50,
                        .groups = 1,
                        .group_size = 1};
    assert_int_equal(device.type->submit(device.state, 0, &launch, &device.error), EW_NO_MEMORY);
    assert_mentions(&device.error, "out of memory");
    device.type->close(device.state);
}

int main(int count, char **arguments) {
    ew_device_info info;
    ew_error error;
    tested_id = arguments[count - 1];
    if (ew_device_find(tested_id, &info, &error) != EW_OK) {
        printf("skipped: %s\n", error.message);
        return EXIT_SKIPPED;
    }
    printf("%s: %s, %s\n", info.id, info.name, info.driver);
    const struct CMUnitTest tests[] = {
        SANDBOXED(slots_overlap_while_their_buffers_grow_and_shrink),
        SANDBOXED(an_output_outlives_the_other_slots_launches),
        SANDBOXED(uploaded_parts_give_the_same_bits_as_on_the_host),
        SANDBOXED(a_new_program_replaces_the_old),
        SANDBOXED(a_cached_program_runs_and_a_damaged_one_is_rebuilt),
        SANDBOXED(a_failed_build_shows_the_log),
        SANDBOXED(a_pass_may_have_all_the_shared_memory_that_the_device_claims),
        SANDBOXED(a_buffer_beyond_the_device_is_a_lack_of_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
