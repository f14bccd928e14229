load helpers
load dgenes

# flanked COUNT CORE...: each core between every pair of three bases, so that flanks are even.
flanked() {
    awk -v count="$1" -v cores="${*:2}" '
        function three(n) { return substr("ACGT", n % 4 + 1, 1) substr("ACGT", int(n / 4) % 4 + 1, 1) substr("ACGT", int(n / 16) % 4 + 1, 1) }
        BEGIN { print "junction"; n = split(cores, core, " ")
            for (c = 1; c <= n; c++) for (i = 0; i < count; i++) print three(i) core[c] three(int(i / 64) + i) }'
}

@test "a seed grows to the ends of its gene and no further" {
    flanked 256 "$GENE_C" >cdr3.tsv
    same "$(tsv kmer CACGGTAACT GGTAA TTTTTTTTTT | dextend cdr3.tsv | sed 1d)" \
        "$(tsv "CACGGTAACT $GENE_C" "GGTAA $GENE_C" 'TTTTTTTTTT TTTTTTTTTT')"
}

@test "the threshold is on the chi-square of distinct CDR3s" {
    # 64 CDR3s that agree give chi-square 192 on 3 degrees of freedom: p = 2.26e-41.
    flanked 64 "$GENE_C" | sed '1!p' >cdr3.tsv
    same "$(tsv kmer CACGGTAACT | dextend -p 2.3e-41 cdr3.tsv | columns sequence)" "$GENE_C"
    flanked 64 AAAAAAAA | sed 1d >>cdr3.tsv
    same "$(tsv kmer CACGGTAACT | dextend -p 2.2e-41 cdr3.tsv | columns sequence)" CACGGTAACT
}

@test "a deep set is tested as if it had --depth CDR3s" {
    flanked 256 "$GENE_C" >cdr3.tsv
    same "$(tsv kmer CACGGTAACT | dextend --depth 50 cdr3.tsv | columns sequence)" CACGGTAACT
}

@test "a shared seed branches into both genes" {
    flanked 256 TGACCACGGTAACTCGTAGCATCGGA TGACCACGGTAACTGATCCTGAAGTC >cdr3.tsv
    # Each branch keeps its own end; neither base at the fork is an end base.
    same "$(tsv kmer ACCACGGTAA | dextend cdr3.tsv | columns sequence | sort)" \
        "$(sorted TGACCACGGTAACTCGTAGCATCGGA TGACCACGGTAACTGATCCTGAAGTC)"
}

@test "too few CDR3s, and CDR3s on the seeds' stdin, are refused" {
    flanked 55 "$GENE_C" >cdr3.tsv
    tsv kmer CACGGTAACT >seeds.tsv
    refuses 1 'too few distinct CDR3s (55)' dextend cdr3.tsv seeds.tsv
    refuses 2 'must be a file' dextend - <seeds.tsv
}
