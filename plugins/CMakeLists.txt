# Only this plug-in links MPI, so all the rest runs where none is installed.
option(EVOWATT_MPI "Build the plug-in for mpirun and srun, where MPI is installed" ON)
if(EVOWATT_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(NOT EVOWATT_MPI OR NOT MPI_C_FOUND)
  message(STATUS "The MPI plug-in is not built, so searches run on one rank only")
  return()
endif()

add_library(evowatt_mpi MODULE mpi.c)
target_link_libraries(evowatt_mpi PRIVATE MPI::MPI_C)
# A cluster's MPI is seldom on the loader's path.
set_target_properties(evowatt_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS evowatt_mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
