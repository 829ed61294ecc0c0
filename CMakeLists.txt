cmake_minimum_required(VERSION 3.16)
project(evowatt VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Feature selection and optimisation on every core and GPU, with time and energy")

# It rises only with a change that scripts/check-abi calls incompatible.
set(soname 1)
set(library_version ${soname}.${PROJECT_VERSION_MINOR}.${PROJECT_VERSION_PATCH})

option(EVOWATT_IO "Build the file readers and the command; off leaves the libc-only core" ON)
option(EVOWATT_WERROR "Treat warnings as errors" OFF)
option(EVOWATT_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
set(EVOWATT_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")
option(BUILD_TESTING "Build the tests, where cmocka is installed" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Fused multiply-adds that the source did not ask for would change the bits between machines.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno -fno-trapping-math)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64" AND CMAKE_C_COMPILER_ID STREQUAL "GNU"
   AND CMAKE_C_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 crashes when it vectorises a loop that takes the fmax of converted integers.
  add_compile_options(-fno-builtin-fmax -fno-builtin-fmin)
endif()
add_compile_definitions(_GNU_SOURCE EW_VERSION="${PROJECT_VERSION}")
include_directories(include src .)
if(EVOWATT_WERROR)
  add_compile_options(-Werror)
endif()
set(unsanitized -fno-sanitize=all) # for what is loaded into programs that are not ours
if(EVOWATT_SANITIZE)
  add_compile_options(-fsanitize=${EVOWATT_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${EVOWATT_SANITIZE})
endif()
if(EVOWATT_FUZZ)
  # Counters alone are cheap enough for the tests to share the build; src/io adds the rest.
  add_compile_options(-fsanitize-coverage=inline-8bit-counters,pc-table)
  list(APPEND unsanitized -fno-sanitize-coverage=inline-8bit-counters,pc-table)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig)
include(GNUInstallDirs)

add_subdirectory(src)
if(SKBUILD) # pip is building the wheel
  add_subdirectory(python)
  return()
endif()
if(EVOWATT_SANITIZE AND NOT EVOWATT_FUZZ_SECONDS)
  # What follows takes longer to optimise than to run in the tests.
  add_compile_options(-O0)
endif()
if(EVOWATT_IO)
  add_subdirectory(src/io)
  add_subdirectory(cli)
endif()
add_subdirectory(plugins)
add_subdirectory(packaging)
add_subdirectory(bench)
if(BUILD_TESTING AND EVOWATT_IO)
  enable_testing()
  add_subdirectory(tests)
endif()
