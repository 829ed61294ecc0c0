# Each target starts from corpus/NAME and keeps what it finds in the build folder.
# For a longer run: fuzz_csv -max_total_time=600 SCRATCH_FOLDER tests/fuzz/corpus/csv
function(evowatt_fuzzer name source)
  add_executable(fuzz_${name} ${source} support.c)
  target_compile_definitions(fuzz_${name} PRIVATE FUZZ_FORMAT="${name}")
  target_link_libraries(fuzz_${name} PRIVATE evowatt_io_static)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  set(found ${CMAKE_CURRENT_BINARY_DIR}/found/${name})
  file(MAKE_DIRECTORY ${found})
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} -seed=1 -max_total_time=4 -max_len=2048
                                     ${found} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
  # The recorded machine allows 32 MB, so that a huge declared shape is refused and not filled.
  set_tests_properties(fuzz_${name} PROPERTIES LABELS fuzz
                       ENVIRONMENT EVOWATT_SYSFS=${CMAKE_CURRENT_BINARY_DIR}/sys)
endfunction()

file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/sys/fs/cgroup/memory.max "32000000\n")
foreach(format arff csv libsvm npy)
  evowatt_fuzzer(${format} fuzz_table.c)
endforeach()
evowatt_fuzzer(subsets fuzz_subsets.c)
