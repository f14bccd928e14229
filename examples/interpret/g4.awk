# For each family and base at the IMGT `positions`: the share of its mutations that go to G, beside
# that share at all sites of the base, and the mean change in G4Hunter score that G would make.
NR > 1 && cell("base") != "G" {
    base = cell("base")
    all_to_g[base] += cell("to_G")
    all_mutations[base] += cell("mutations")
    if (cell("imgt_position") == "" || !index(" " positions " ", " " cell("imgt_position") " ")) next
    key = cell("family") OFS cell("imgt_position") OFS base
    base_of[key] = base
    sites[key]++
    to_g[key] += cell("to_G")
    mutations[key] += cell("mutations")
    before[key] += cell("g4_before")
    change[key] += cell("g4_change")
}

END {
    print "family", "imgt_position", "base", "sites", "mutations", "share_to_G", "usual_share",
        "g4_before", "g4_change"
    for (key in sites) {
        base = base_of[key]
        print key, sites[key], mutations[key], ratio(to_g[key], mutations[key]),
            ratio(all_to_g[base], all_mutations[base]), before[key] / sites[key], change[key] / sites[key]
    }
}
