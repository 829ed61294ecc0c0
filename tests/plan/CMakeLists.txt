add_library(plan_test_support STATIC simulation.c ${PROJECT_SOURCE_DIR}/cli/plan/samples.c)
target_link_libraries(plan_test_support PUBLIC evowatt_static evowatt_io_static)

foreach(name simulated_tables)
  evowatt_test(test_${name} SOURCES test_${name}.c LIBRARIES plan_test_support)
  set_tests_properties(test_${name} PROPERTIES ENVIRONMENT EVOWATT_CACHE=)
endforeach()
