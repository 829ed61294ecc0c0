/* From a file of tasks to the outputs, through the C interface. */
#include <stdlib.h>
#include <string.h>

#include "evowatt/simulation.h"
#include "tests/io/support.h"

static void a_file_of_tasks_is_scheduled_and_written(void **state) {
    (void)state;
    ew_simulation_options options = ew_simulation_defaults();
    options.path = put("tasks.csv", "id,arrival_s,deadline_s,p0_w,gamma_w,c_w,d_s,delta,t0_s\n"
                                    "job,0,1000,50,50,100,90,0.5,10\n");
    options.clocks = "default";
    ew_simulation *simulation;
    assert_int_equal(ew_simulation_new(&options, &simulation, NULL), EW_OK);
    assert_string_equal(ew_simulation_input(simulation, 0), "tasks.csv");
    assert_null(ew_simulation_input(simulation, 1));
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_int_equal(ew_simulation_write(simulation, EW_SIMULATION_JSON, NULL, stream, NULL),
                     EW_BAD_INPUT);
    assert_int_equal(ew_simulation_run(simulation, NULL), EW_OK);
    /* 100 s at 200 W, one wake, and 120 s at 85 W before the server sleeps. */
    assert_true(ew_simulation_audit(simulation)->joules == 20000 + 12000 + 10200);
    assert_int_equal(ew_simulation_timetable(simulation)->server_count, 1);
    assert_int_equal(ew_simulation_write(simulation, EW_SIMULATION_SLURM, NULL, stream, NULL),
                     EW_OK);
    fclose(stream);
    assert_non_null(strstr(text, "sbatch --job-name='job'"));
    free(text);
    ew_simulation_free(simulation);
}

static void a_workload_must_be_named(void **state) {
    (void)state;
    ew_simulation_options options = ew_simulation_defaults();
    ew_simulation *simulation;
    assert_int_equal(ew_simulation_new(&options, &simulation, NULL), EW_BAD_INPUT);
    ew_simulation_free(simulation);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_file_of_tasks_is_scheduled_and_written),
                                       cmocka_unit_test(a_workload_must_be_named)};
    return RUN_TESTS(tests);
}
