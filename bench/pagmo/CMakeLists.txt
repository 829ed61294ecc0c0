# The only C++ in the project, so it is compiled by a command and not as a language.
find_library(PAGMO_LIBRARY pagmo)
find_program(PAGMO_COMPILER NAMES c++ g++ clang++)
if(PAGMO_LIBRARY AND PAGMO_COMPILER)
  set(peer ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/pagmo_peer)
  add_custom_command(OUTPUT ${peer} DEPENDS peer.cpp
    COMMAND ${PAGMO_COMPILER} -std=c++17 -O2 ${CMAKE_CURRENT_SOURCE_DIR}/peer.cpp ${PAGMO_LIBRARY}
            -lboost_serialization -o ${peer})
  add_custom_target(pagmo_program DEPENDS ${peer})
  add_dependencies(bench_programs pagmo_program)
endif()
