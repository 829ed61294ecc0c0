# Reads the help that `render` gathers. A form's file prints from these arrays:
#   name[c], purpose[c], usage[c], prose[c]    for c from 1 to commands
#   runs[c]                                    its operands are another program and its arguments
#   option[c, o], value[c, o], help[c, o]      for o from 1 to options[c]; a flag has no value
#   title[c, o]                                of the group that this option opens
#   choices[c, o]                              the values that the help lists, between spaces

function replace(text, old, new,    at, done) {
    for (done = ""; (at = index(text, old)) > 0; text = substr(text, at + length(old)))
        done = done substr(text, 1, at - 1) new
    return done text
}

# From "yes|no", or from a list such as "ring (default), torus or full".
function choices_in(placeholder, text) {
    if (placeholder ~ /\|/)
        return replace(placeholder, "|", " ")
    gsub(/ \([^)]*\)/, "", text)
    sub(/^.*(:|such as) /, "", text)
    if (placeholder !~ /^(NAME|KIND)$/ || text !~ /^([a-z0-9-]+, )*[a-z0-9-]+ or [a-z0-9-]+$/)
        return ""
    return replace(replace(text, ",", ""), " or ", " ")
}

function takes_path(c, o) {
    return value[c, o] ~ /^(FILE|DIR|CMD|PATH)/
}

function read_option(c, line,    o) {
    o = ++options[c]
    option[c, o] = $1
    title[c, o] = group
    group = ""
    line = substr(line, length($1) + 4)
    value[c, o] = line ~ /^ / ? "" : $2
    line = substr(line, length(value[c, o]) + 1)
    sub(/^ +/, "", line)
    help[c, o] = line
    choices[c, o] = choices_in(value[c, o], line)
}

NR == 1 { version = $2; next }
/^@ / {
    name[++commands] = $2
    purpose[commands] = substr($0, length($2) + 4)
    part = "usage"
    next
}
part == "usage" && /^$/ { part = "prose"; blank = 1; next }
part == "usage" {
    sub(/^(Usage:)? +/, "")
    usage[commands] = usage[commands] $0 "\n"
    runs[commands] += / -- [A-Z]/
    next
}
/^  --[a-z]/ { read_option(commands, $0); next }
blank && /^[A-Z][^.]*:$/ { group = substr($0, 1, length($0) - 1); next }
{ blank = $0 == ""; prose[commands] = prose[commands] $0 "\n" }
