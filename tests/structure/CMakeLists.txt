# These look at the code's shape, so one build is enough.
if(EVOWATT_SANITIZE OR EVOWATT_FUZZ)
  return()
endif()
find_program(ABIDIFF abidiff)
evowatt_add_test(structure_abi COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-abi ${PROJECT_BINARY_DIR}
                 NEEDS ABIDIFF)
evowatt_pytests(structure)
