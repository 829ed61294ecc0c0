# The device back ends. They load their drivers at run time, so they need only ${CMAKE_DL_LIBS}.
set(device_sources
  runtime/discovery.c runtime/inventory.c runtime/kernel_cache.c runtime/library.c
  runtime/cuda/api.c runtime/cuda/build.c runtime/cuda/compiler.c runtime/cuda/compiler_search.c
  runtime/cuda/device.c runtime/cuda/list.c
  runtime/opencl/api.c runtime/opencl/build.c runtime/opencl/device.c runtime/opencl/list.c)
