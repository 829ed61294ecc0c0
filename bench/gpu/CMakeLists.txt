add_executable(pair_scan pair_scan.c)
target_link_libraries(pair_scan PRIVATE evowatt_static)
