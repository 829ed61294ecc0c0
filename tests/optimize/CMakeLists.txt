add_library(optimize_test_support STATIC support.c)
target_link_libraries(optimize_test_support PUBLIC evowatt_static ${CMOCKA_LIBRARY})

foreach(name pareto cmaes repeatable faults quality)
  evowatt_test(optimize_${name} SOURCES test_${name}.c LIBRARIES optimize_test_support)
endforeach()

# A stand-in for users' programs.
add_executable(optimize_program program.c)
evowatt_pytests(optimize PROGRAM=$<TARGET_FILE:optimize_program>)

evowatt_fuzzer(points fuzz_points.c)
evowatt_fuzzer(answer fuzz_answer.c)

add_executable(optimize_from_c ${PROJECT_SOURCE_DIR}/examples/optimize_from_c.c)
target_link_libraries(optimize_from_c PRIVATE evowatt)
add_test(NAME optimize_example COMMAND optimize_from_c)
set_tests_properties(optimize_example PROPERTIES PASS_REGULAR_EXPRESSION
                     "callback: 553\\.58[^\n]*\nask and tell: 553\\.58")
