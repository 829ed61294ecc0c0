# The command and the tests link the static archives; users link the shared libraries.
file(GLOB_RECURSE base_sources CONFIGURE_DEPENDS base/*.c)
add_library(evowatt_base STATIC ${base_sources})
target_link_libraries(evowatt_base PUBLIC m ${CMAKE_DL_LIBS})

# The rules for columns serve both libraries. As objects, they are all in the core, for Python.
file(GLOB_RECURSE table_sources CONFIGURE_DEPENDS table/*.c)
add_library(evowatt_table_objects OBJECT ${table_sources})
add_library(evowatt_table STATIC $<TARGET_OBJECTS:evowatt_table_objects>)
target_link_libraries(evowatt_table PUBLIC evowatt_base)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     balance/*.c energy/*.c runtime/*.c evolve/*.c select/*.c optimize/*.c schedule/*.c 
     tools/probe/*.c tools/codestat/*.c)
set(vector_sources ${core_sources})
list(FILTER vector_sources INCLUDE REGEX "/vector[a-z_]*\\.c$")
list(REMOVE_ITEM core_sources ${vector_sources})

# Files named vector*.c are compiled once for each instruction set. Only they get its flags, so the
# rest runs on any processor.
set(kernel_objects)
function(evowatt_kernels name)
  add_library(evowatt_${name} OBJECT ${vector_sources})
  target_compile_options(evowatt_${name} PRIVATE ${ARGN})
  set(kernel_objects ${kernel_objects} $<TARGET_OBJECTS:evowatt_${name}> PARENT_SCOPE)
endfunction()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  evowatt_kernels(avx2 -mavx2 -mfma -mno-avx512f)
  evowatt_kernels(avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mprefer-vector-width=512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  evowatt_kernels(neon)
endif()

# Devices compile their kernels at run time, from text that the library carries.
file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*)
file(GLOB_RECURSE programs ${PROJECT_SOURCE_DIR}/kernels/*.cl)
foreach(program ${programs})
  get_filename_component(name ${program} NAME_WE)
  set(text ${CMAKE_CURRENT_BINARY_DIR}/${name}_text.c)
  add_custom_command(OUTPUT ${text} DEPENDS ${kernel_files}
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=${program} -DOUTPUT=${text} -P ${PROJECT_SOURCE_DIR}/kernels/embed.cmake)
  list(APPEND kernel_texts ${text})
endforeach()

file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(runtime/backends/mpi/plugin.c PROPERTIES
                            COMPILE_DEFINITIONS EW_PLUGIN_FOLDER="${to_libraries}")

add_library(evowatt_core OBJECT ${core_sources} ${kernel_texts})

add_library(evowatt_static STATIC $<TARGET_OBJECTS:evowatt_core> ${kernel_objects})
target_link_libraries(evowatt_static PUBLIC evowatt_table Threads::Threads ${CMAKE_DL_LIBS})

add_library(evowatt SHARED $<TARGET_OBJECTS:evowatt_core> $<TARGET_OBJECTS:evowatt_table_objects>
            ${kernel_objects})
target_link_libraries(evowatt PRIVATE evowatt_base Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(evowatt PROPERTIES VERSION ${library_version} SOVERSION ${soname})
