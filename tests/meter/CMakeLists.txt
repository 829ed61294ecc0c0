# Every test here loads this double, so that none can reach a real GPU's settings.
set(double_folder ${CMAKE_CURRENT_BINARY_DIR}/nvml)
add_library(nvml_double SHARED nvml_double.c ${PROJECT_SOURCE_DIR}/src/energy/sensors/sysfs.c)
set_target_properties(nvml_double PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${double_folder})

evowatt_test(test_meter SOURCES test_meter.c LIBRARIES evowatt_static
             ENVIRONMENT LD_LIBRARY_PATH=${double_folder})
add_dependencies(test_meter nvml_double)
evowatt_label(threads test_meter)
evowatt_pytests(meter LD_LIBRARY_PATH=${double_folder})

evowatt_test(test_nvml_declarations SOURCES test_nvml_declarations.c)
if(NVML_HEADERS)
  target_include_directories(test_nvml_declarations SYSTEM PRIVATE ${NVML_HEADERS})
endif()

evowatt_fuzzer(energy fuzz_energy.c)
evowatt_label(waits meter_test_tune meter_test_sensors meter_test_long_jobs)
