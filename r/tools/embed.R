# embed.R CORE PROGRAM OUTPUT: does what kernels/embed.cmake does, without CMake.
arguments <- commandArgs(trailingOnly = TRUE)
read_text <- function(path) readChar(path, file.size(path), useBytes = TRUE)

text <- read_text(arguments[2])
while ((found <- regexpr("#include \"kernels/[a-z0-9_./]+\"", text)) > 0) {
  included <- strsplit(regmatches(text, found), "\"")[[1]][2]
  regmatches(text, found) <- read_text(file.path(arguments[1], included))
}
text <- gsub("\n", "\\n\"\n\"", gsub("([\\\"])", "\\\\\\1", text), fixed = TRUE)
name <- sub("\\.cl$", "", basename(arguments[2]))
cat("const char ew_", name, "_text[] =\n\"", text, "\";\n", sep = "", file = arguments[3])
