file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(evowatt_command ${sources})
target_link_libraries(evowatt_command PRIVATE evowatt_static evowatt_io_static)
target_compile_options(evowatt_command PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/terminal.h)
set_target_properties(evowatt_command PROPERTIES OUTPUT_NAME evowatt
                                                 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
