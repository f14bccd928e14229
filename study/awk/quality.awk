# From counts of reads by sample, locus, isotype and mutation: writes each sample's and locus's
# quality, and in `folder` mutation_frequency.tsv and isotypes.tsv. Chimeras count only as such.

BEGIN {
    # A typical V gene's bases up to the conserved Cys: 96 codons in IGH, and 88 or more elsewhere.
    HEAVY_BASES = 288
    OTHER_BASES = 264
    STEPS = 1000 # quantiles are found to a thousandth
    n_quantiles = split("0.05 0.25 0.5 0.75 0.95", QUANTILES, " ")
}

function add_mutations(group) {
    measured[group] += count
    mutations[group] += count * cell("mu_freq")
    histogram[group, int(cell("mu_freq") * STEPS + 0.5)] += count
}

function quantiles(group,    q, step, below, text) {
    step = -1
    for (q = 1; q <= n_quantiles; q++) {
        while (below < QUANTILES[q] * measured[group])
            below += histogram[group, ++step]
        text = text OFS step / STEPS
    }
    return text
}

NR > 1 {
    count = cell("count") + 0
    sample = cell("subject") OFS cell("sample")
    locus = sample OFS cell("locus")
    reads[locus] += count
    if (cell("chimeric") == "T") {
        chimeras[locus] += count
        next
    }
    if (cell("isotype") != "" || cell("locus") == "IGH")
        isotypes[sample OFS cell("isotype")] += count
    any_isotype = any_isotype || cell("isotype") != ""
    if (cell("mu_freq") == "")
        next
    add_mutations(locus OFS "all")
    if (cell("isotype") != "")
        add_mutations(locus OFS cell("isotype"))
    unmutated[locus] += count * (cell("mu_freq") + 0 == 0)
    part = cell("mu_bases") / (cell("locus") == "IGH" ? HEAVY_BASES : OTHER_BASES)
    covered[locus] += count * (part > 1 ? 1 : part)
}

END {
    file = folder "/mutation_frequency.tsv"
    print "subject\tsample\tlocus\tisotype\treads\tmean\tp05\tp25\tmedian\tp75\tp95" >file
    for (group in measured)
        print group, measured[group],
            share(mutations[group], measured[group]) quantiles(group) >file
    close(file)

    file = folder "/isotypes.tsv"
    print "subject\tsample\tisotype\tcount" >file
    for (group in isotypes)
        if (any_isotype)
            print group, isotypes[group] >file
    close(file)

    print "subject\tsample\tlocus\treads\tmutation_frequency\tunmutated\tv_coverage\tchimera_rate"
    for (locus in reads) {
        n = measured[locus OFS "all"]
        print locus, reads[locus], share(mutations[locus OFS "all"], n), share(unmutated[locus], n),
            share(covered[locus], n), n ? share(chimeras[locus], reads[locus]) : ""
    }
}
