# What a FASTQ file's name, and its reads' names, say about its place in a pair.

# Sets MARK to R1, R2, I1 or I2, or to nothing, and returns the path without that mark. IS_BARE
# says that the mark is a lone 1 or 2, which may also number people.
function unmarked(path,    name, from, mark, before, after) {
    name = path
    sub(/.*\//, "", name)
    MARK = ""
    from = 0
    # The last mark counts, as in donorR1_S1_L001_R2_001.fastq.
    while (match(substr("_" name, from + 1), /[._-]([RrIi]|[Rr]ead_?|[Ii]ndex_?)[12][._-]/)) {
        before = substr(name, 1, from + RSTART - 2)
        after = substr(name, from + RSTART + RLENGTH - 2)
        mark = substr(name, from + RSTART, RLENGTH - 2)
        MARK = toupper(substr(mark, 1, 1)) substr(mark, length(mark))
        from += RSTART
    }
    IS_BARE = MARK == "" && match(name, /[._][12]\.([Ff][Aa][Ss][Tt][Qq]|[Ff][Qq])/)
    if (IS_BARE) {
        before = substr(name, 1, RSTART - 1)
        after = substr(name, RSTART + 2)
        MARK = "R" substr(name, RSTART + 1, 1)
    }
    return MARK == "" ? path : substr(path, 1, length(path) - length(name)) before after
}

# A read's name without the /1 or /2 that tells it from its mate.
function pair_name(name) {
    if (name ~ /\/[12]$/ || name ~ /^[SED]RR[0-9]+\.[0-9]+\.[12]$/)
        return substr(name, 1, length(name) - 2)
    return name
}

# No other cluster of any run has such a name, so two reads that share it are mates.
function names_a_cluster(name) {
    return name ~ /:[0-9]+:[0-9]+:[0-9]+/ || name ~ /^[SED]RR[0-9]+\./ || name ~ /\/[12]$/
}
