# What `cmake --install` and `cpack` deliver.
include(CMakePackageConfigHelpers)

set(libraries evowatt)
set(headers_left_out PATTERN io.h EXCLUDE PATTERN report.h EXCLUDE PATTERN compare.h EXCLUDE
                     PATTERN experiments.h EXCLUDE PATTERN simulation.h EXCLUDE)
if(EVOWATT_IO)
  list(APPEND libraries evowatt_io)
  set_target_properties(evowatt_io PROPERTIES EXPORT_NAME io)
  set(headers_left_out)
  set_target_properties(evowatt_io PROPERTIES INSTALL_RPATH $ORIGIN) # for libevowatt
  # Or CMake pads the build's run path with an empty entry, which means the current folder.
  set_target_properties(evowatt_io evowatt_command PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                                                              INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(TARGETS ${libraries} EXPORT evowatt LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/evowatt DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}
        ${headers_left_out})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/evowatt)
install(EXPORT evowatt NAMESPACE evowatt:: FILE evowatt-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(evowatt-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/evowatt-config-version.cmake DESTINATION ${package_folder})

# Paths start from the file's own folder, so `--prefix` works and the tree may move.
function(evowatt_pkg_config name)
  file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  list(TRANSFORM ARGN PREPEND -l OUTPUT_VARIABLE flags)
  list(JOIN flags " " flags)
  configure_file(evowatt.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
evowatt_pkg_config(evowatt ${libraries})
evowatt_pkg_config(evowatt-core evowatt)

if(NOT EVOWATT_IO)
  return()
endif()
install(TARGETS evowatt_command RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
        DESTINATION ${CMAKE_INSTALL_DOCDIR} USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
        DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The man page and the completions are made from the command's --help.
function(evowatt_from_help form file folder)
  set(help ${CMAKE_CURRENT_SOURCE_DIR}/help)
  add_custom_command(OUTPUT ${file} VERBATIM
    DEPENDS evowatt_command ${help}/render ${help}/read.awk ${help}/${form}.awk
    COMMAND sh ${help}/render $<TARGET_FILE:evowatt_command> ${form} ${file})
  add_custom_target(evowatt_${form} ALL DEPENDS ${file})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${folder} ${ARGN})
endfunction()
if(NOT CMAKE_CROSSCOMPILING)
  evowatt_from_help(man evowatt.1 ${CMAKE_INSTALL_MANDIR}/man1)
  evowatt_from_help(bash evowatt.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME evowatt)
  evowatt_from_help(zsh _evowatt ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
  evowatt_from_help(fish evowatt.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
  # Debian's zsh looks in site-functions only under /usr/local.
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_evowatt
          DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The evowatt authors")
set(CPACK_PACKAGE_DESCRIPTION "evowatt picks a small set of features from a wide table and scores it on
held-out rows, minimises functions, and measures seconds and joules.
This package holds the command, the libraries and their headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps sees only what is linked, and not what the readers load.
get_property(loaded GLOBAL PROPERTY evowatt_loaded_libraries)
execute_process(COMMAND dpkg-query --search ${loaded} OUTPUT_VARIABLE owners ERROR_QUIET)
string(REGEX REPLACE ":[^\n]*\n" ", " owners "${owners}")
string(REGEX REPLACE ", $" "" CPACK_DEBIAN_PACKAGE_DEPENDS "${owners}")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ocl-icd-libopencl1, c-compiler")
include(CPack)
