# The command and the tests link the static archives; users link the shared libraries.
add_library(evowatt_base STATIC base/atomic_file.c base/error.c base/limits.c)
target_link_libraries(evowatt_base PUBLIC m)
