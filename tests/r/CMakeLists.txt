# The package runs on this build's library; tests/r/from_archive compiles its own copy of the core.
# R cannot load a sanitized library.
if(EVOWATT_SANITIZE)
  return()
endif()
find_program(RSCRIPT Rscript)
if(RSCRIPT)
  # Nothing builds this target. It gives clang-tidy the flags for these files.
  execute_process(COMMAND ${RSCRIPT} --default-packages=NULL -e "cat(R.home('include'))"
                  OUTPUT_VARIABLE r_headers)
  file(GLOB glue CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/r/src/*.c)
  add_library(evowatt_r OBJECT EXCLUDE_FROM_ALL ${glue})
  target_include_directories(evowatt_r SYSTEM PRIVATE ${r_headers})
endif()

set(library ${CMAKE_CURRENT_BINARY_DIR}/library)
evowatt_add_test(r_prepare COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prepare $<TARGET_FILE:evowatt> ${library}
                 NEEDS RSCRIPT)
set_tests_properties(r_prepare PROPERTIES FIXTURES_SETUP r_package)

set(environment R_LIBS=${library} EVOWATT=$<TARGET_FILE:evowatt_command> OPENBLAS_NUM_THREADS=1
    EVOWATT_BUILD=${PROJECT_BINARY_DIR} OCL_ICD_VENDORS=${no_drivers}
    PYTHONPATH=${PROJECT_BINARY_DIR}/tests/python/site:${PROJECT_SOURCE_DIR}/tests/cli
    XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache XDG_STATE_HOME=${CMAKE_CURRENT_BINARY_DIR}/state)
evowatt_add_test(r_package COMMAND ${RSCRIPT} ${PROJECT_SOURCE_DIR}/r/tests/tinytest.R
                 ENVIRONMENT ${environment} NEEDS RSCRIPT)
evowatt_add_test(r_agreement COMMAND ${EVOWATT_TEST_ENVIRONMENT}/bin/python -B ${harness}/run_pytest.py
                 ${CMAKE_CURRENT_SOURCE_DIR} ENVIRONMENT ${environment} NEEDS RSCRIPT)
set_tests_properties(r_package PROPERTIES FIXTURES_REQUIRED r_package)
set_tests_properties(r_agreement PROPERTIES FIXTURES_REQUIRED "r_package;python_package")
