find_package(ZLIB REQUIRED)
pkg_check_modules(IO_PACKAGES REQUIRED IMPORTED_TARGET GLOBAL matio jansson)
find_library(CSV_LIBRARY csv)
if(NOT CSV_LIBRARY)
  message(FATAL_ERROR "libcsv was not found; scripts/setup installs it")
endif()
set(dependencies evowatt_base PkgConfig::IO_PACKAGES ${ZLIB_LIBRARIES} ${CSV_LIBRARY})

# A reader turns a file into a sheet of cells; the dataset is then made from the sheet alone.
add_library(evowatt_io_objects OBJECT
  array.c csv_cell.c fields.c header.c input.c notes.c number.c string_set.c suggest.c text.c
  request.c sheet.c sheet_cells.c transpose.c
  readers/arff.c readers/csv.c readers/csv_flip.c readers/csv_header.c readers/csv_layout.c
  readers/csv_sample.c readers/csv_summary.c readers/libsvm.c readers/mat.c readers/mat_file.c
  readers/mat_values.c readers/matrix.c readers/npy.c readers/npy_header.c readers/reader.c
  dataset/column.c dataset/dataset.c dataset/features.c dataset/groups.c dataset/kinds.c
  dataset/labels.c dataset/roles.c dataset/subsets.c dataset/target.c dataset/write_csv.c)
target_link_libraries(evowatt_io_objects PRIVATE ${dependencies})

add_library(evowatt_io_static STATIC $<TARGET_OBJECTS:evowatt_io_objects>)
target_link_libraries(evowatt_io_static PUBLIC ${dependencies})

add_library(evowatt_io SHARED $<TARGET_OBJECTS:evowatt_io_objects>)
target_link_libraries(evowatt_io PRIVATE ${dependencies})
set_target_properties(evowatt_io PROPERTIES VERSION ${PROJECT_VERSION}
                                            SOVERSION ${PROJECT_VERSION_MAJOR})
