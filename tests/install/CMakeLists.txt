# A program that links a sanitized library would need the sanitizers' flags too.
if(NOT EVOWATT_SANITIZE)
  evowatt_pytests(install EVOWATT_BUILD=${PROJECT_BINARY_DIR} CC=${CMAKE_C_COMPILER})
endif()
