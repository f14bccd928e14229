# For each base outside the central 5-mer: its mean attribution to the log frequency, and the
# correlation of its count there with the observed log frequency.
NR > 1 {
    kmer = cell("kmer")
    centre = (length(kmer) + 1) / 2
    split("", here)
    for (i = 1; i <= length(kmer); i++) {
        if (i >= centre - 2 && i <= centre + 2) continue
        base = substr(kmer, i, 1)
        here[base]++
        seen[base]++
        attribution[base] += cell("ig_" i)
    }
    for (i = 1; i <= 4; i++) add_pair(BASES[i], here[BASES[i]], log_frequency())
}

END {
    print "base", "attribution", "r"
    for (i = 1; i <= 4; i++) {
        base = BASES[i]
        print base, ratio(attribution[base], seen[base]), correlation(base)
    }
}
