# For each substitution type, over the mutated sites: its mean share of the site's mutations, and
# the correlation of that share with the site's log frequency.
NR > 1 && cell("mutations") > 0 {
    for (i = 1; i <= 4; i++)
        add_pair(cell("base") OFS BASES[i], cell("to_" BASES[i]) / cell("mutations"), log_frequency())
}

END {
    print "from", "to", "sites", "share", "r"
    for (from = 1; from <= 4; from++) {
        for (to = 1; to <= 4; to++) {
            key = BASES[from] OFS BASES[to]
            if (from != to) print key, pairs[key] + 0, ratio(sum_x[key], pairs[key]), correlation(key)
        }
    }
}
