file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(evowatt_command ${sources})
target_link_libraries(evowatt_command PRIVATE evowatt_static evowatt_io_static)
target_compile_options(evowatt_command PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/terminal.h)
set_target_properties(evowatt_command PROPERTIES OUTPUT_NAME evowatt
                                                 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The witness is loaded into users' programs, so it has no sanitizer and needs only libc.
add_library(evowatt_witness MODULE ${PROJECT_SOURCE_DIR}/plugins/witness/witness.c)
set(witness ${CMAKE_CURRENT_BINARY_DIR}/libevowatt_witness.so)
set_target_properties(evowatt_witness PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(evowatt_witness PRIVATE ${unsanitized})
target_link_libraries(evowatt_witness PRIVATE ${CMAKE_DL_LIBS} -fno-sanitize=all)
add_dependencies(evowatt_command evowatt_witness)

# What embed.h puts inside the command.
file(GLOB frameworks codestat/frameworks/*.json)
set_source_files_properties(codestat/effort.c PROPERTIES OBJECT_DEPENDS "${frameworks}"
  COMPILE_DEFINITIONS FRAMEWORKS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/codestat/frameworks")
set_source_files_properties(compare/place.c PROPERTIES OBJECT_DEPENDS ${witness}
  COMPILE_DEFINITIONS WITNESS_FILE="${witness}")
