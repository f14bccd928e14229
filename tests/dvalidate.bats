load helpers

GENE=GTATTACGATTTTTGGAGTGGTTATTATACC
LEFT=GGTTTTTGTTGAGGTCTGTGTCACTGTG
RIGHT=CACAGTGTCACAGAGTCCAACAAAAACC

reverse_strand() {
    rev <<<"$1" | tr ACGT TGCA
}

# validate GENE READ...
validate() {
    tsv 'sequence_id sequence' "D1 $1" >genes.tsv
    shift
    printf '>read\n%s\n' "$@" | dvalidate -g genes.tsv >out.tsv
    columns validated,reads,rss_reads,full_sequence out.tsv | xargs
}

@test "two reads on either strand validate a gene, and show its whole length" {
    local locus=$LEFT$GENE$RIGHT
    same "$(validate "${GENE:5:14}" "$locus" "$(reverse_strand "A$locus")")" "T 2 2 $GENE"
    same "$(validate "${GENE:5:14}" "$locus$locus")" "F 1 1 $GENE"
}

@test "a gene needs a whole signal on both sides" {
    local plain=ATGCATGCATGCATGCATGCATGCATGC
    same "$(validate $GENE $LEFT$GENE$plain $plain$GENE$RIGHT $GENE "$LEFT$GENE${RIGHT%ACC}" \
        "$LEFT${GENE}CACAGTG$plain")" 'F 5 0'
}

@test "spacers of 12 and 23 bases are told apart on both strands, and others are not signals" {
    local locus=$LEFT${GENE}CACAGTGATTCAACTCTACGGGTTTCCTTTACAAAAACC
    for read in "$locus" "$(reverse_strand "$locus")"; do
        same "$(validate $GENE "$read" "$read")" "T 2 2 $GENE"
        same "$(columns spacer_5,spacer_3 out.tsv | xargs)" '12 23'
    done
    same "$(validate $GENE "$LEFT${GENE}CACAGTGTTCTTCTTCTTCTTCTTACAAAAACCTTTTTTTT")" 'F 1 0'
}

@test "signals may have mismatches, and the gene may not" {
    local weak=AGATTCTGATGAGGTCTGTGTCACGGTG
    same "$(validate $GENE $weak$GENE$RIGHT)" "F 1 1 $GENE"
    same "$(validate "${GENE:0:29}AC" $LEFT$GENE$RIGHT)" 'F 0 0'
    same "$(validate "${GENE:0:15}C${GENE:16}" $LEFT$GENE$RIGHT)" 'F 0 0'
}

@test "a heptamer may have 2 mismatches and a nonamer 4, and those in the CAC count twice" {
    signals() { validate $GENE "$LEFT$GENE${1}TCACAGAGTCCA${2}TT" | cut -d ' ' -f 3; }
    same "$(signals CACAGCC ACAAAAACC) $(signals CACACCC ACAAAAACC)" '1 0'
    same "$(signals CACAGTG ACGGGGACC) $(signals CACAGTG ACGGGGGCC)" '1 0'
    same "$(signals CACAGTC ACGGGGACC) $(signals CTCAGTG ACGGGGACC)" '1 0'
}

@test "palindromic ends are dropped, unless too little of the gene would be left" {
    same "$(validate "AC${GENE}GGT" $LEFT$GENE$RIGHT)" "F 1 1 $GENE"
    same "$(validate "AC${GENE:0:11}AA" "$LEFT${GENE:0:11}$RIGHT")" "F 1 1 ${GENE:0:11}"
    same "$(validate "AC${GENE:0:8}CG" "$LEFT${GENE:0:8}$RIGHT")" 'F 0 0'
}

@test "a sister allele is listed; a gene too short to seek gets no verdict" {
    local sister=${GENE:0:29}AC
    same "$(validate "${GENE:0:20}" "$LEFT"{$GENE,$GENE,$GENE,"$sister","$sister"}"$RIGHT")" "T 5 5 $GENE"
    same "$(columns other_sequences out.tsv)" "$sister"
    same "$(validate GTATTAC $LEFT$GENE$RIGHT)" ''
}

@test "in a simulated genome it validates every gene with signals and no decoy without" {
    awk 'function random(n,   text) {
            while (n--) text = text substr("ACGT", 1 + int(4 * rand()), 1)
            return text
        }
        function mutate(text,   at) {
            at = 1 + int(rand() * length(text))
            return substr(text, 1, at - 1) random(1) substr(text, at + 1)
        }
        function reverse(text,   i, out) {
            for (i = length(text); i; i--) out = out substr("TGCA", index("ACGT", substr(text, i, 1)), 1)
            return out
        }
        function signal() { return mutate("CACAGTG") random(12) mutate(mutate("ACAAAAACC")) }
        BEGIN {
            srand(1); print "sequence_id\tsequence" >"genes.tsv"
            for (n = 0; n < 60; n++) {
                gene = random(16 + n % 20); real = n % 2
                print (real ? gene : "decoy" n) "\t" substr(gene, 3, length(gene) - 4) >"genes.tsv"
                locus = random(60) (real ? reverse(signal()) gene signal() : random(28) gene random(28)) random(60)
                for (start = 1; start < 90; start += 7) {
                    read = substr(locus, start, 125)
                    print ">read\n" (start % 2 ? read : reverse(read))
                }
            }
        }' >reads.fasta
    dvalidate -g genes.tsv reads.fasta >out.tsv
    same "$(by_name '/^decoy/ { n += v("validated") == "F" && v("reads") > 2 } END { print n }' out.tsv)" 30
    same "$(by_name '{ n += v("validated") == "T" && v("full_sequence") == v("sequence_id") } END { print n }' out.tsv)" 30
    IGSIEVE_CHUNK_BYTES=500 dvalidate -t 3 -g genes.tsv reads.fasta | cmp - out.tsv
}
