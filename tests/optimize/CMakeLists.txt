add_library(optimize_test_support STATIC support.c)
target_link_libraries(optimize_test_support PUBLIC evowatt_static ${CMOCKA_LIBRARY})

foreach(name pareto cmaes repeatable faults quality parts evaluations)
  evowatt_test(optimize_${name} SOURCES test_${name}.c LIBRARIES optimize_test_support)
endforeach()
evowatt_add_test(optimize_on_threads COMMAND optimize_repeatable threads
                 ENVIRONMENT OCL_ICD_VENDORS=${no_drivers})
evowatt_label(threads optimize_on_threads)
add_dependencies(threads_tests optimize_repeatable)

# A stand-in for users' programs.
add_executable(optimize_program program.c)
evowatt_pytests(optimize PROGRAM=$<TARGET_FILE:optimize_program>)

evowatt_fuzzer(points fuzz_points.c)
evowatt_fuzzer(answer fuzz_answer.c)
evowatt_fuzzer(variables fuzz_variables.c ${PROJECT_SOURCE_DIR}/cli/optimize/variables.c)

add_executable(optimize_from_c ${PROJECT_SOURCE_DIR}/examples/optimize_from_c.c)
target_link_libraries(optimize_from_c PRIVATE evowatt)
evowatt_add_test(optimize_example COMMAND ${harness}/expect_output
                 "callback: 553[.]58.* ask and tell: 553[.]58" $<TARGET_FILE:optimize_from_c>)
evowatt_label(waits optimize_test_command)
