# These run none of the project's C.
if(NOT EVOWATT_SANITIZE)
  evowatt_pytests(harness)
endif()
