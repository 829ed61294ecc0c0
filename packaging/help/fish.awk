# Completion for fish.
function quoted(text) {
    return "'" replace(replace(text, "\\", "\\\\"), "'", "\\'") "'"
}

function operand(c, o) {
    if (value[c, o] == "")
        return ""
    return takes_path(c, o) ? " -r" : " -x -a " quoted(choices[c, o])
}

END {
    print "# Made from evowatt --help.\ncomplete -c evowatt -l help -d 'list the options'"
    for (c = 1; c <= commands; c++) {
        print "complete -c evowatt -f -n __fish_use_subcommand -a " name[c] " -d " quoted(purpose[c])
        for (o = 1; o <= options[c]; o++)
            printf "complete -c evowatt -n 'contains -- %s (commandline -opc)[2]' -l %s%s -d %s\n",
                name[c], substr(option[c, o], 3), operand(c, o), quoted(help[c, o])
    }
}
