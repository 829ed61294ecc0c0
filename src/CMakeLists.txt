# The command and the tests link the static archives; users link the shared libraries.
add_library(evowatt_base STATIC
  base/arena.c base/atomic_file.c base/error.c base/hash.c base/limits.c base/memory.c
  base/record.c base/sort.c)
target_link_libraries(evowatt_base PUBLIC m)

# Only these objects get instruction-set flags, so the rest runs on any processor.
set(kernel_objects)
function(evowatt_kernels name)
  add_library(evowatt_${name} OBJECT select/cpu/vector.c)
  target_compile_options(evowatt_${name} PRIVATE ${ARGN})
  set(kernel_objects ${kernel_objects} $<TARGET_OBJECTS:evowatt_${name}> PARENT_SCOPE)
endfunction()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  evowatt_kernels(avx2 -mavx2 -mfma -mno-avx512f)
  evowatt_kernels(avx512 -mavx512f -mavx512dq -mavx512vl -mfma -mprefer-vector-width=512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  evowatt_kernels(neon)
endif()

# Devices compile their kernels at run time, from text that the library carries.
file(GLOB kernel_files ${PROJECT_SOURCE_DIR}/kernels/*)
foreach(name neighbours kmeans)
  set(text ${CMAKE_CURRENT_BINARY_DIR}/${name}_text.c)
  add_custom_command(OUTPUT ${text} DEPENDS ${kernel_files}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${text} -P ${PROJECT_SOURCE_DIR}/kernels/embed.cmake)
  list(APPEND kernel_texts ${text})
endforeach()

include(runtime/devices.cmake)
add_library(evowatt_core OBJECT
  ${kernel_texts} ${device_sources}
  select/evaluator.c select/device/check.c select/device/codec.c select/device/source.c
  runtime/device_list.c runtime/device_worker.c runtime/dispatcher.c runtime/open_device.c
  runtime/pace.c runtime/policy.c runtime/runtime.c runtime/schedule.c
  runtime/cpu/isa.c runtime/cpu/pool.c
  evolve/front.c evolve/ranking.c evolve/search.c evolve/step.c
  select/breeding.c select/checkpoint.c select/choice.c select/fitness.c select/folds.c
  select/islands.c select/order.c select/pacing.c select/predict.c select/problem.c select/repeats.c
  select/scaling.c select/score.c select/select.c select/settings.c select/split.c
  select/statistics.c select/survey.c select/validation.c select/view.c select/cpu/plain.c)

add_library(evowatt_static STATIC $<TARGET_OBJECTS:evowatt_core> ${kernel_objects})
target_link_libraries(evowatt_static PUBLIC evowatt_base Threads::Threads ${CMAKE_DL_LIBS})

add_library(evowatt SHARED $<TARGET_OBJECTS:evowatt_core> ${kernel_objects})
target_link_libraries(evowatt PRIVATE evowatt_base Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(evowatt PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
