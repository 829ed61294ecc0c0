file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(evowatt_command ${sources})
target_link_libraries(evowatt_command PRIVATE evowatt_static evowatt_io_static)
set_target_properties(evowatt_command PROPERTIES OUTPUT_NAME evowatt
                                                 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
