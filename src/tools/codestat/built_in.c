/* Calls are listed by family, since a bare prefix would take in users' own wrappers, such as
 * cudaCheck, and in Fortran their arrays, such as acc_x. Tests hold these to the vendors' headers.
 */
#include "tools/codestat/signs.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* clang-format off */
static const char *const openmp_calls[] = {
    "omp_aligned_*", "omp_alloc", "omp_ancestor_is_free_agent", "omp_calloc",
    "omp_capture_affinity", "omp_control_tool", "omp_destroy_*", "omp_display_*", "omp_free",
    "omp_fulfill_event", "omp_get_*", "omp_in_*", "omp_init_*", "omp_is_*", "omp_pause_*",
    "omp_realloc", "omp_set_*", "omp_target_*", "omp_test_*lock", "omp_unset_*", NULL};

static const char *const openacc_calls[] = {
    "acc_async_*", "acc_attach*", "acc_copyin*", "acc_copyout*", "acc_create*", "acc_delete*",
    "acc_detach*", "acc_deviceptr", "acc_free", "acc_get_*", "acc_hostptr", "acc_init",
    "acc_init_device", "acc_is_present", "acc_malloc", "acc_map_data", "acc_memcpy_*",
    "acc_on_device", "acc_pcopyin", "acc_pcreate", "acc_present_or_*", "acc_prof_*", "acc_set_*",
    "acc_shutdown*", "acc_unmap_data", "acc_update_device*", "acc_update_self*", "acc_wait*", NULL};

static const char *const opencl_calls[] = {
    "clBuildProgram", "clCloneKernel", "clCommand*KHR", "clCompileProgram", "clCreate*",
    "clEnqueue*", "clFinalizeCommand*", "clFinish", "clFlush", "clGet*", "clIcd*",
    "clImportMemory*", "clLinkProgram", "clRelease*", "clRetain*", "clSet*", "clSVM*",
    "clTerminateContext*", "clUnload*", "clUpdateMutable*", "clWaitForEvents", "cl[A-Z]*INTEL",
    NULL};

static const char *const opencl_types[] = {
    "cl::Buffer*", "cl::CommandQueue", "cl::Context", "cl::copy", "cl::Device*", "cl::enqueue*",
    "cl::EnqueueArgs", "cl::Event", "cl::Image*", "cl::Kernel*", "cl::make_kernel", "cl::NDRange",
    "cl::Platform", "cl::Program", "cl::Sampler", "cl::UserEvent", NULL};

static const char *const cuda_calls[] = {
    "cudaArrayGet*", "cudaBind*", "cudaChooseDevice", "cudaConfigureCall", "cudaCreate*",
    "cudaCtx*", "cudaD3D*", "cudaDestroy*", "cudaDevice*", "cudaDevResource*", "cudaDevSm*",
    "cudaDriverGet*", "cudaEGL*", "cudaEvent*", "cudaExecutionCtx*", "cudaExternal*", "cudaFree*",
    "cudaFunc*", "cudaGet*", "cudaGL*", "cudaGraph*", "cudaGreenCtx*", "cudaHost*",
    "cudaImportExternal*", "cudaInitDevice", "cudaIpc*", "cudaKernelSet*", "cudaLaunch*",
    "cudaLibrary*", "cudaLogs*", "cudaMalloc*", "cudaMem*", "cudaMipmapped*", "cudaOccupancy*",
    "cudaPeekAtLastError", "cudaPointerGet*", "cudaProfiler*", "cudaRuntimeGet*", "cudaSet*",
    "cudaSignalExternal*", "cudaStream*", "cudaThread*", "cudaUnbind*", "cudaUserObject*",
    "cudaVDPAU*", "cudaWaitExternal*", "cudaWGL*",
    "cuArray*", "cuCheckpoint*", "cuCoredump*", "cuCtx*", "cuDestroyExternal*", "cuDevice*",
    "cuDevResource*", "cuDevSm*", "cuDriverGet*", "cuEvent*", "cuExternal*", "cuFlushGPU*",
    "cuFunc*", "cuGet*", "cuGraph*", "cuGreenCtx*", "cuImportExternal*", "cuInit", "cuIpc*",
    "cuKernel*", "cuLaunch*", "cuLibrary*", "cuLink*", "cuLogs*", "cuMem*", "cuMipmapped*",
    "cuModule*", "cuMulticast*", "cuOccupancy*", "cuParamSet*", "cuPointer*", "cuProfiler*",
    "cuSignalExternal*", "cuStream*", "cuSurf*", "cuTensorMap*", "cuTex*", "cuThreadExchange*",
    "cuUserObject*", "cuWaitExternal*", "nvrtc[A-Z]*", NULL};

const ew_framework ew_built_in_frameworks[] = {
    { .name = "openmp", .title = "OpenMP", .signs = {
        [EW_SIGN_DIRECTIVE] = LIST("omp", "ompx", "omx"),
        [EW_SIGN_CALL] = openmp_calls}},
    { .name = "openacc", .title = "OpenACC", .signs = {
        [EW_SIGN_DIRECTIVE] = LIST("acc"),
        [EW_SIGN_CALL] = openacc_calls}},
    { .name = "opencl", .title = "OpenCL", .signs = {
        [EW_SIGN_DIRECTIVE] = LIST("OPENCL"),
        [EW_SIGN_CALL] = opencl_calls,
        [EW_SIGN_TYPE] = opencl_types,
        [EW_SIGN_METHOD] = LIST("enqueue[A-Z]*", "getBuildInfo", "getDevices", "getProfilingInfo",
                                "setArg"),
        [EW_SIGN_KERNEL] = LIST("__kernel"),
        [EW_SIGN_QUOTED_KERNEL] = LIST("__kernel", "kernel void"),
        [EW_SIGN_HEADER] = LIST("CL/cl*", "CL/opencl.*", "OpenCL/*"),
        [EW_SIGN_KERNEL_EXTENSION] = LIST(".cl", ".clcpp", ".ocl")}},
    { .name = "cuda", .title = "CUDA", .signs = {
        [EW_SIGN_DIRECTIVE] = LIST("cuf"),
        [EW_SIGN_CALL] = cuda_calls,
        [EW_SIGN_KERNEL] = LIST("__global__", "__device__"),
        [EW_SIGN_KERNEL_ATTRIBUTE] = LIST("global", "device", "grid_global"),
        [EW_SIGN_LAUNCH] = LIST("<<<"),
        [EW_SIGN_QUOTED_KERNEL] = LIST("__global__", "__device__"),
        [EW_SIGN_HEADER] = LIST("cuda.h", "cuda_runtime*.h")}},
    {0}};
/* clang-format on */
