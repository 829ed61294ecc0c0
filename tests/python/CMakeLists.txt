# The package runs on this build's library, in one environment with a recent scikit-learn.
# tests/install/from_scratch tries pip itself. Python cannot load a sanitized library.
if(EVOWATT_SANITIZE)
  return()
endif()
set(EVOWATT_TEST_ENVIRONMENT ${PROJECT_BINARY_DIR}/test-python CACHE PATH
    "The virtual environment of the Python package's tests; they make it if it is missing")
set(site ${CMAKE_CURRENT_BINARY_DIR}/site)

evowatt_add_test(python_prepare COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prepare ${EVOWATT_PYTHON}
                 ${EVOWATT_TEST_ENVIRONMENT} ${CMAKE_C_COMPILER} $<TARGET_FILE:evowatt> ${site})
set_tests_properties(python_prepare PROPERTIES FIXTURES_SETUP python_package)

set(environment EVOWATT=$<TARGET_FILE:evowatt_command> EVOWATT_BUILD=${PROJECT_BINARY_DIR}
    PYTHONPATH=${site}:${PROJECT_SOURCE_DIR}/tests/cli OCL_ICD_VENDORS=${no_drivers}
    XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache XDG_STATE_HOME=${CMAKE_CURRENT_BINARY_DIR}/state
    MPLBACKEND=agg OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE=)
# One process for all files, since importing scikit-learn costs more than most of them.
evowatt_add_test(python_package COMMAND ${EVOWATT_TEST_ENVIRONMENT}/bin/python ${harness}/run_pytest.py
                 ${CMAKE_CURRENT_SOURCE_DIR} ENVIRONMENT ${environment})
set_tests_properties(python_package PROPERTIES FIXTURES_REQUIRED python_package)
# They are long, and would otherwise run last and alone.
set_tests_properties(python_prepare python_package PROPERTIES COST 100)
