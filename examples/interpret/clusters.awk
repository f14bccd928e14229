# Each cluster's medoid, its sites' mean frequency, and the shares of its mutations by new base.
NR > 1 {
    key = cell("base") OFS cell("cluster")
    sites[key]++
    frequency[key] += cell("frequency")
    mutations[key] += cell("mutations")
    for (i = 1; i <= 4; i++) to[key, i] += cell("to_" BASES[i])
    if (cell("medoid") == "T") medoid[key] = cell("kmer")
}

END {
    print "base", "cluster", "medoid", "sites", "frequency", "sub_A", "sub_C", "sub_G", "sub_T"
    for (key in sites) {
        line = key OFS medoid[key] OFS sites[key] OFS frequency[key] / sites[key]
        for (i = 1; i <= 4; i++) line = line OFS ratio(to[key, i], mutations[key])
        print line
    }
}
