# Completion for zsh.
function quoted(text) {
    return "'" replace(text, "'", "'\\''") "'"
}

function escaped(text) {
    text = replace(replace(text, "\\", "\\\\"), ":", "\\:")
    return replace(replace(text, "[", "\\["), "]", "\\]")
}

function specification(c, o,    action) {
    if (value[c, o] == "")
        return option[c, o] "[" escaped(help[c, o]) "]"
    action = takes_path(c, o) ? "_files" : choices[c, o] != "" ? "(" choices[c, o] ")" : " "
    return "*" option[c, o] "=[" escaped(help[c, o]) "]:" escaped(value[c, o]) ":" action
}

END {
    print "#compdef evowatt\n# Made from evowatt --help.\nif ((CURRENT == 2)); then\n    local -a names=("
    for (c = 1; c <= commands; c++)
        print "        " quoted(name[c] ":" purpose[c])
    print "    )\n    _describe command names\n    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in"
    for (c = 1; c <= commands; c++) {
        print name[c] ")\n    _arguments -S '--help[list the options]' \\"
        for (o = 1; o <= options[c]; o++)
            print "        " quoted(specification(c, o)) " \\"
        print "        " (runs[c] ? "'*:::command:_normal'" : "'*:file:_files'") "\n    ;;"
    }
    print "esac"
}
