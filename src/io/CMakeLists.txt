find_package(ZLIB REQUIRED)
pkg_check_modules(IO_PACKAGES REQUIRED IMPORTED_TARGET GLOBAL matio jansson libzip expat
                  libutf8proc)
find_library(CSV_LIBRARY csv)
if(NOT CSV_LIBRARY)
  message(FATAL_ERROR "libcsv was not found; scripts/setup installs it")
endif()
set(dependencies evowatt_table PkgConfig::IO_PACKAGES ${ZLIB_LIBRARIES} ${CSV_LIBRARY})

# A reader turns a file into a sheet of cells; the dataset is then made from the sheet alone.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ../report/*.c)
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

add_library(evowatt_io_static STATIC $<TARGET_OBJECTS:evowatt_io_objects>)
target_link_libraries(evowatt_io_static PUBLIC evowatt_static ${dependencies})

add_library(evowatt_io SHARED $<TARGET_OBJECTS:evowatt_io_objects>)
target_link_libraries(evowatt_io PUBLIC evowatt PRIVATE ${dependencies})
set_target_properties(evowatt_io PROPERTIES VERSION ${PROJECT_VERSION}
                                            SOVERSION ${PROJECT_VERSION_MAJOR})
