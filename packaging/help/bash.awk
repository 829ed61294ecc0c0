# Completion for bash. An empty reply leaves the word to bash, which offers files.
function command(c,    o, all) {
    for (o = 1; o <= options[c]; o++) {
        all = all option[c, o] " "
        if (takes_path(c, o))
            printf "    %s,%s) return ;;\n", name[c], option[c, o]
        else if (value[c, o] != "")
            printf "    %s,%s) values=1 words='%s' ;;\n", name[c], option[c, o], choices[c, o]
    }
    printf "    %s,*) [[ $word == -* ]] && words='%s--help' ;;\n", name[c], all
}

END {
    print "# Made from evowatt --help.\n_evowatt() {"
    print "    local word=$2 before=$3 words= values="
    print "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}"
    print "    [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]] && return"
    print "    case ${COMP_WORDS[1]},$before in"
    for (c = 1; c <= commands; c++)
        names = names name[c] " "
    print "    *,\"$1\") ((COMP_CWORD == 1)) && values=1 words='" names "--help --version' ;;"
    for (c = 1; c <= commands; c++)
        command(c)
    print "    esac"
    print "    [[ $values ]] && compopt +o default 2>/dev/null"
    print "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")"
    print "}\ncomplete -o default -F _evowatt evowatt"
}
