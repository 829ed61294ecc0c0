add_executable(evowatt_command
  main.c options.c common.c devices.c score.c select.c
  select/folder.c select/json.c select/progress.c select/summary.c)
target_link_libraries(evowatt_command PRIVATE evowatt_static evowatt_io_static)
set_target_properties(evowatt_command PROPERTIES OUTPUT_NAME evowatt
                                                 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
