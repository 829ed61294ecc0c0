add_library(core_test_support STATIC made_table.c simulator.c)
target_link_libraries(core_test_support PUBLIC evowatt_static)

foreach(name base balance evolve kernels folds select select_threads resume sparse nested_jobs)
  evowatt_test(test_${name} SOURCES test_${name}.c LIBRARIES core_test_support)
endforeach()
evowatt_label(threads test_select_threads test_nested_jobs)

add_executable(digest digest.c)
target_link_libraries(digest PRIVATE core_test_support)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT EVOWATT_SANITIZE)
  evowatt_add_test(neon_gives_the_same_bits COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compare_neon
                   $<TARGET_FILE:digest> ${CMAKE_CURRENT_BINARY_DIR}/arm)
endif()
