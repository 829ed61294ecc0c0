find_package(ZLIB REQUIRED)
pkg_check_modules(IO_PACKAGES REQUIRED IMPORTED_TARGET GLOBAL jansson expat libutf8proc)
find_library(CSV_LIBRARY csv)
if(NOT CSV_LIBRARY)
  message(FATAL_ERROR "libcsv was not found; scripts/setup installs it")
endif()
set(dependencies evowatt_table PkgConfig::IO_PACKAGES ${ZLIB_LIBRARIES} ${CSV_LIBRARY})

# These are loaded only for a file that needs them; see readers/on_demand.h. As with linking, the
# binaries record each soname, and its folder unless the loader looks there anyway.
foreach(package hdf5 matio libzip) # in this order, since matio's folder may have another hdf5.h
  string(TOUPPER ${package} name)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET GLOBAL ${package})
  set(files ${${name}_LINK_LIBRARIES})
  list(FILTER files INCLUDE REGEX "/(lib)?${package}[^/]*\\.so$")
  if(NOT files)
    message(FATAL_ERROR "${package} has no shared library; scripts/setup installs it")
  endif()
  list(GET files 0 file)
  get_filename_component(file ${file} REALPATH)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${file} OUTPUT_VARIABLE headers)
  if(NOT headers MATCHES "SONAME +([^\n]+)")
    message(FATAL_ERROR "objdump finds no soname in ${file}")
  endif()
  add_compile_definitions(EW_${name}_SONAME="${CMAKE_MATCH_1}")
  include_directories(SYSTEM ${${name}_INCLUDE_DIRS})
  get_filename_component(folder ${file} DIRECTORY)
  if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
    list(APPEND dependencies -Wl,-rpath,${folder})
  endif()
  set_property(GLOBAL APPEND PROPERTY evowatt_loaded_libraries ${file})
endforeach()

# A reader turns a file into a sheet of cells; the dataset is then made from the sheet alone.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ../report/*.c ../tools/compare/*.c)
add_library(evowatt_io_objects OBJECT ${sources})
target_link_libraries(evowatt_io_objects PRIVATE ${dependencies})
if(EVOWATT_FUZZ)
  target_compile_options(evowatt_io_objects PRIVATE -fsanitize=fuzzer-no-link)
endif()

# src/report/pages/NAME.c is the page of the command NAME.
file(GLOB pages CONFIGURE_DEPENDS ../report/pages/*.c)
list(TRANSFORM pages REPLACE "^.*/([a-z_]+)\\.c$" "EW_PAGE(\\1)")
string(JOIN " " pages ${pages})
set_source_files_properties(../report/report.c PROPERTIES COMPILE_DEFINITIONS "EW_PAGES=${pages}")

# The witness is loaded into users' programs, so it has no sanitizer and needs only libc.
add_library(evowatt_witness MODULE ${PROJECT_SOURCE_DIR}/plugins/witness/witness.c)
set(witness ${CMAKE_CURRENT_BINARY_DIR}/libevowatt_witness.so)
set_target_properties(evowatt_witness PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(evowatt_witness PRIVATE ${unsanitized})
target_link_libraries(evowatt_witness PRIVATE ${CMAKE_DL_LIBS} -fno-sanitize=all)
add_dependencies(evowatt_io_objects evowatt_witness)

# What embed.h puts inside the library.
file(GLOB frameworks tools/frameworks/*.json)
set_source_files_properties(tools/framework.c PROPERTIES OBJECT_DEPENDS "${frameworks}"
  COMPILE_DEFINITIONS FRAMEWORKS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/tools/frameworks")
set_source_files_properties(../tools/compare/place.c PROPERTIES OBJECT_DEPENDS ${witness}
  COMPILE_DEFINITIONS WITNESS_FILE="${witness}")

add_library(evowatt_io_static STATIC $<TARGET_OBJECTS:evowatt_io_objects>)
target_link_libraries(evowatt_io_static PUBLIC evowatt_static ${dependencies})

add_library(evowatt_io SHARED $<TARGET_OBJECTS:evowatt_io_objects>)
target_link_libraries(evowatt_io PUBLIC evowatt PRIVATE ${dependencies})
set_target_properties(evowatt_io PROPERTIES VERSION ${library_version} SOVERSION ${soname})
