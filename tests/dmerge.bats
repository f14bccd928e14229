load helpers
load dgenes

@test "the pipe gives each gene once, nearly whole, and nothing of V or J" {
    simulate 8000 "$GENE_A:3 $GENE_B:2 $GENE_C:2" >cdr3.tsv
    kmercount --top 600 cdr3.tsv | dextend cdr3.tsv | dmerge cdr3.tsv >genes.tsv 2>err
    grep -q 'a small set' err
    same "$(sed 1d genes.tsv | wc -l)" 3
    for gene in "$GENE_A" "$GENE_B" "$GENE_C"; do
        same "$(grep -c "${gene:2:${#gene}-4}" genes.tsv)" 1
    done
    read -r sequence count position < <(columns sequence,count,relative_position genes.tsv)
    read -r holding mean < <(sort -u cdr3.tsv | awk -v s="$sequence" '
        at = index($0, s) { n++; sum += (at - 1) / (length($0) - length(s) + 1) } END { print n, sum / n }')
    holds "$count == $holding && abs($position - $mean) < 1e-3"
}

@test "lopsided extensions, pieces of J and G or C flanks are dropped" {
    simulate 3000 "$GENE_A:1 $GENE_C:1" >cdr3.tsv
    tsv 'seed sequence' "${GENE_A:0:10} $GENE_A" 'ACTACGGTAT ACTACTACGGTATGGAC' \
        "${GENE_C:5:10} $GENE_C" "${GENE_C:5:10} ${GENE_C}GC" >extensions.tsv
    same "$(dmerge -q cdr3.tsv extensions.tsv | columns sequence)" "$GENE_C"
}

@test "an allele is kept and a hotspot is not" {
    local before=${GENE_A:0:15} after=${GENE_A:16}
    tsv sequence "$GENE_A" "${before}A$after" >both.tsv
    simulate 4000 "$GENE_A:70 ${before}A$after:30" >allele.tsv
    same "$(dmerge -q allele.tsv both.tsv | columns sequence)" "$(printf '%s\n' "$GENE_A" "${before}A$after")"
    simulate 4000 "$GENE_A:70 ${before}A$after:18 ${before}C$after:8 ${before}T$after:4" >hotspot.tsv
    same "$(dmerge -q hotspot.tsv both.tsv | columns sequence)" "$GENE_A"
}

@test "pooling removes substrings, merges similar genes and counts the sets" {
    tsv sequence "${GENE_A:0:29}" "$GENE_B" "${GENE_B:3:20}" >one.tsv
    tsv sequence "${GENE_A:2}" "${GENE_B:2:22}" "$GENE_C" >two.tsv
    tsv sequence "${GENE_A:5:15}" >three.tsv
    expected=$(tsv "$GENE_A 3" "$GENE_B 2" "$GENE_C 1")
    same "$(dmerge --pool one.tsv two.tsv three.tsv | columns sequence,sets)" "$expected"
    for set in three two one; do sed "1d; s/^/$set\t/" "$set.tsv"; done | cat <(tsv 'donor sequence') - >all.tsv
    same "$(dmerge --pool -b donor <all.tsv | columns sequence,sets)" "$expected"
}

@test "bad usage" {
    refuses 2 'name the file of CDR3s' dmerge
    refuses 2 'needs --pool' dmerge -b donor cdr3.tsv
}
