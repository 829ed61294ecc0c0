add_library(io_test_support STATIC support.c)
target_link_libraries(io_test_support PUBLIC evowatt_io_static)

foreach(topic arff columns csv files labels libsvm mat npy numbers output real_files round_trip
              target)
  evowatt_test(test_io_${topic} SOURCES test_${topic}.c LIBRARIES io_test_support)
endforeach()
target_link_libraries(test_io_mat PRIVATE PkgConfig::MATIO)
target_link_libraries(test_io_round_trip PRIVATE PkgConfig::MATIO)

evowatt_pytests(io)
