# The wheel's two built files: the core library, and its declarations for cffi.
find_package(Python REQUIRED COMPONENTS Interpreter)
file(GLOB headers ${PROJECT_SOURCE_DIR}/include/evowatt/*.h)
add_custom_command(OUTPUT _abi.py DEPENDS declare.py ${headers} VERBATIM
  COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/declare.py ${CMAKE_C_COMPILER} _abi.py)
add_custom_target(evowatt_declarations ALL DEPENDS _abi.py)

install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_abi.py DESTINATION evowatt COMPONENT python)
# A wheel cannot hold the links of a versioned library.
install(PROGRAMS $<TARGET_FILE:evowatt> RENAME libevowatt.so DESTINATION evowatt COMPONENT python)
