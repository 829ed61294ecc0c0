/* test_tasks ID: each of the kernel's tasks runs on a real driver. No time is judged. */
#include <stdio.h>

#include "tests/devices/support.h"
#include "tools/probe/device/session.h"

enum { STOPS = 300, STRIDE = 7, BYTES = 1 << 20 };

static ew_device_info info;

TEST(a_chase_ends_where_the_walk_does) {
    ew_error error = {.message = ""};
    ew_probe_session session = {&info, .bytes = BYTES, .error = &error};
    ew_session_open(&session);
    uint32_t offsets[STOPS];
    for (uint32_t i = 0; i < STOPS; i++)
        offsets[i] = BYTES - EW_LINK - 64 * (i * STRIDE % STOPS);
    const ew_probe_order orders[] = {
        {EW_READ, .loads = 16, .mask = BYTES / EW_QUAD_BYTES - 1, .lane_step = 1, .load_step = 128},
        {EW_SINGLE_FMA, .loads = 8, .lanes = 1},
        {EW_DOUBLE_FMA, .loads = 8, .lanes = 1},
        {EW_BANKS, .loads = 8, .lane_step = 128},
        {EW_LINK_UP, .count = STOPS},
        {EW_HURRY, .count = STOPS, .lanes = EW_PROBE_LANES},
        {EW_CHASE, .start = offsets[5], .loads = 1000}};
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++)
        ew_session_add(&session, orders[i], 3, false);
    const uint32_t *output = ew_session_launch(&session, (ew_walk){offsets, STOPS}, 1);
    assert_ok(session.status, error);
    assert_int_equal(4 * output[0], offsets[1005 % STOPS]);
    assert_true(session.description[EW_SINGLE_WIDTH] >= 8);
    ew_session_close(&session);
}

int main(int count, char **arguments) {
    ew_error error = {.message = "name a device"};
    if (count != 2 || ew_device_find(arguments[1], &info, &error) != EW_OK) {
        printf("skipped: %s\n", error.message);
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_chase_ends_where_the_walk_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
