load helpers

@test "runs score their length up to 4, and C the opposite" {
    tsv 'sequence' GGGTTAGGGTTAGGGTTAGGG CCCTAACCCTAACCCTAACCC ggggggat GG..GA GGNGG GGCC >in.tsv
    same "$(g4score in.tsv | columns g4_score | xargs)" '1.714286 -1.714286 3 2.25 1.6 0'
}

@test "scores and peaks are those of the definition, on random sequences" {
    awk 'BEGIN { srand(1); print "sequence"; for (row = 1; row <= 40; row++) {
        for (i = 0; i < row * row; i++) printf "%s", substr("AGGGCCCT", 1 + int(rand() * 8), 1); print "" } }' |
        g4score -w 9 | by_name '{
            text = v("sequence"); n = length(text); width = n < 9 ? n : 9
            for (i = 1; i <= n; i++) {
                base = substr(text, i, 1)
                for (low = i; low > 1 && substr(text, low - 1, 1) == base; low--) continue
                for (high = i; substr(text, high + 1, 1) == base; high++) continue
                sum[i] = sum[i - 1] + (high - low > 3 ? 4 : high - low + 1) * ((base == "G") - (base == "C"))
            }
            best = 0
            for (i = 1; i + width <= n; i++)
                if (abs(sum[i + width] - sum[i]) > abs(sum[best + width] - sum[best])) best = i
            if (abs(v("g4_score") - sum[n] / n) > 1e-6 || v("g4_peak_start") != best + 1) exit 1
            if (abs(v("g4_peak") - (sum[best + width] - sum[best]) / width) > 1e-6) exit 1
        }'
}

@test "a mutation at a k-mer's centre can join two runs" {
    same "$(tsv kmer5 GGTGG AAGAA AANAA AAGA | g4score -q --to G | columns g4_from,g4_before,g4_after,g4_change)" \
        "$(tsv 'T 1.6 4 2.4' 'G 0.2 0.2 0' '~ ~ ~ ~' '~ ~ ~ ~')"
}

@test "--at counts gaps, and the window is centred on it" {
    printf '>a\nCC...AGGTGAACC\n>gap\nAAAAAAAA.AA\n>short\nAAA\n' >in.fa
    same "$(g4score --to G --at 9 -w 5 in.fa 2>err | columns g4_from,g4_before,g4_after)" \
        "$(tsv 'T 1 3.2' '~ ~ ~' '~ ~ ~')"
    grep -q '2 rows without a result: no known base' err
}

@test "what is no sequence gets no score, and a mutation needs a place and a base" {
    tsv 'name text' 'a GG?' 'b ~' 'c ...' >in.tsv
    same "$(g4score -q -c text in.tsv | columns g4_score,g4_peak | tr -d '\t\n')" ''
    refuses 2 'with --at' g4score -c text --to G in.tsv
    refuses 2 'with --to' g4score -c text --at 3 in.tsv
}
