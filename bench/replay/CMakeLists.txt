add_executable(bench_replay EXCLUDE_FROM_ALL tables.c ${PROJECT_SOURCE_DIR}/tests/plan/replay.c)
target_link_libraries(bench_replay PRIVATE evowatt_io_static evowatt_static)
target_compile_definitions(bench_replay PRIVATE TABLES="${PROJECT_SOURCE_DIR}/../shared/data/dvfs"
                           MACHINE="${CMAKE_CURRENT_BINARY_DIR}/machine")
