add_executable(bench_lsgo EXCLUDE_FROM_ALL main.c plain_lsgo.c)
target_link_libraries(bench_lsgo PRIVATE evowatt_static)
set_target_properties(bench_lsgo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
set_source_files_properties(plain_lsgo.c PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
target_compile_definitions(bench_lsgo PRIVATE
                           USUAL_DATA="${PROJECT_SOURCE_DIR}/../shared/data/cec2013lsgo")
