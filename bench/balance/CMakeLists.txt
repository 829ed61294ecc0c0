set(simulator ${PROJECT_SOURCE_DIR}/tests/balance)
add_executable(bench_balance EXCLUDE_FROM_ALL simulated.c ${simulator}/simulator.c ${simulator}/ranges.c)
target_link_libraries(bench_balance PRIVATE evowatt evowatt_base)
