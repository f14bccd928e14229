# Keeps the sites that have at least `least` reads, and adds their base, mutations and frequency.
function put(name, value) {
    if (!(name in at)) at[name] = NF + 1
    $at[name] = NR == 1 ? name : value
}

NR == 1 || (cell("kmer") != "" && cell("coverage") + 0 >= least && cell("coverage") + 0 > 0) {
    mutations = 0
    for (i = 1; i <= 4; i++) mutations += cell("to_" BASES[i])
    put("base", substr(cell("kmer"), (length(cell("kmer")) + 1) / 2, 1))
    put("mutations", mutations)
    put("frequency", ratio(mutations, cell("coverage") + 0))
    print
    kept++
}

END {
    if (kept < 2) {
        print "no site has " least " reads; lower MIN_COVERAGE" >"/dev/stderr"
        exit 1
    }
}
