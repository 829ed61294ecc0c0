# cmake -DPROGRAM=NAME.cl -DOUTPUT=FILE.c -P embed.cmake
# Writes NAME.cl, with the files that it includes, as the C string ew_NAME_text.
get_filename_component(NAME ${PROGRAM} NAME_WE)
file(READ ${PROGRAM} text)
while(text MATCHES "#include \"kernels/([a-z0-9_./]+)\"")
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${CMAKE_MATCH_1} included)
  string(REPLACE "${CMAKE_MATCH_0}" "${included}" text "${text}")
endwhile()
string(REPLACE "\\" "\\\\" text "${text}")
string(REPLACE "\"" "\\\"" text "${text}")
string(REPLACE "\n" "\\n\"\n\"" text "${text}")
file(WRITE ${OUTPUT} "const char ew_${NAME}_text[] =\n\"${text}\";\n")
