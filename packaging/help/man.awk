# The man page.
function roff(text) {
    text = replace(replace(text, "\\", "\\e"), "-", "\\-")
    text = replace(replace(text, "'", "\\(aq"), "\n.", "\n\\&.")
    return text ~ /^\./ ? "\\&" text : text
}

function entry(term, text) {
    print ".TP\n\\fB" roff(term) "\\fR\n" roff(text)
}

function section(c,    o, text) {
    print ".SH \"EVOWATT " toupper(name[c]) "\"\n.nf\n" roff(usage[c]) ".fi\n.PP"
    text = prose[c]
    sub(/\n+$/, "", text)
    print replace(roff(text), "\n\n", "\n.PP\n")
    for (o = 1; o <= options[c]; o++) {
        if (title[c, o] != "")
            print ".SS " roff(title[c, o])
        printf ".TP\n\\fB%s\\fR \\fI%s\\fR\n%s\n", roff(option[c, o]), roff(value[c, o]), roff(help[c, o])
    }
}

END {
    print ".TH EVOWATT 1 \"\" \"evowatt " version "\" \"User Commands\""
    print ".SH NAME\nevowatt \\- select features, minimise functions, and measure their time and energy"
    print ".SH SYNOPSIS\n\\fBevowatt\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR]\n.br"
    print "\\fBevowatt\\fR [\\fICOMMAND\\fR] \\fB\\-\\-help\\fR\n.br\n\\fBevowatt \\-\\-version\\fR"
    print ".SH COMMANDS"
    for (c = 1; c <= commands; c++)
        entry(name[c], purpose[c])
    for (c = 1; c <= commands; c++)
        section(c)
    print ".SH \"EXIT STATUS\""
    entry(0, "done")
    entry(1, "a failure other than of the input")
    entry(2, "bad usage or input")
    print ".SH \"SEE ALSO\"\nThe manual is in \\fIshare/doc/evowatt/docs\\fR under the prefix of the installation;"
    print "start with \\fItutorial.md\\fR."
}
