load helpers
load dgenes

ALLELE=${GENE_A:0:12}C${GENE_A:13}

refined() {
    mining_d "$1" | drefine -q "$1"
}

@test "genes come out whole with their usage, a rare one and an allele too" {
    simulate 8000 "$GENE_A:48 $ALLELE:12 $GENE_B:37 $GENE_C:3" >cdr3.tsv
    refined cdr3.tsv >genes.tsv
    same "$(columns sequence genes.tsv)" "$(printf '%s\n' "$GENE_A" "$GENE_B" "$ALLELE" "$GENE_C")"
    mapfile -t usage < <(columns usage genes.tsv)
    holds "abs(${usage[0]} - 0.48) < 0.03 && abs(${usage[2]} - 0.12) < 0.02 && abs(${usage[3]} - 0.03) < 0.01"
    # The simulator keeps an end with probability 0.1 + 0.9 (1 - exp(-1/4)) = 0.30.
    read -r count left right < <(columns count,support_5,support_3 genes.tsv)
    holds "abs($left / $count - 0.3) < 0.04 && abs($right / $count - 0.3) < 0.04"
}

@test "under mutation an allele is found and a hotspot is not" {
    local before=${GENE_B:0:14} after=${GENE_B:15}
    simulate 10000 "$GENE_A:48 $ALLELE:12 $GENE_B:33 ${before}G$after:4 ${before}C$after:2 ${before}T$after:1" 0.03 >cdr3.tsv
    same "$(refined cdr3.tsv | columns sequence | sort)" "$(sorted "$GENE_A" "$ALLELE" "$GENE_B")"
}

@test "under mutation an allele is found that makes a stop codon, or lies near an end" {
    local stop=${GENE_A:0:6}G${GENE_A:7} near_end=${GENE_B:0:25}A${GENE_B:26}
    simulate 16000 "$GENE_A:4 $stop:1 $GENE_B:4 $near_end:1" 0.06 | grep -Ev '^(...)*(TAA|TAG|TGA)' >cdr3.tsv
    same "$(refined cdr3.tsv | columns sequence | sort)" "$(sorted "$GENE_A" "$stop" "$GENE_B" "$near_end")"
}

@test "a hotspot that favours C to A is not an allele" {
    local before=${GENE_B:0:21} after=${GENE_B:22}
    simulate 10000 "$GENE_A:40 $GENE_B:40 ${before}A$after:10 ${before}T$after:2 ${before}G$after:1" 0.05 >cdr3.tsv
    same "$(refined cdr3.tsv | columns sequence | sort)" "$(sorted "$GENE_A" "$GENE_B")"
}

@test "a gene as long as a cow's comes out whole" {
    local long=$GENE_A$GENE_C${GENE_B}CATGGTCTTAACGCATTGGCTAGTCAATCCGTTAGCAGTGATCTCGGAATCGTTGCAAGTCTAGGCAT
    simulate 2500 "$long:1" 0.01 >cdr3.tsv
    same "$(refined cdr3.tsv | columns sequence)" "$long"
    same "$(drefine -q --de-novo cdr3.tsv | columns sequence)" "$long"
}

@test "long genes that no candidate shows are found beside a short one" {
    local long=$GENE_A$GENE_B other=CATGGTCTTAACGCATTGGCTAGTCAATCCGTTAGCAGTGATCTCGGAATCGTTGCAAGTCTAGGCAT
    simulate 3000 "$long:3 $other$other:1 $GENE_C:1" 0.02 >cdr3.tsv
    same "$(tsv sequence "$GENE_C" | drefine -q cdr3.tsv | columns sequence | sort)" \
        "$(sorted "$long" "$other$other" "$GENE_C")"
}

@test "a common insertion after a common trimming is not an allele" {
    simulate 8000 "$GENE_A:5 C${GENE_A:6}:1 $GENE_B:3" 0.01 >cdr3.tsv
    same "$(refined cdr3.tsv | columns sequence | sort)" "$(sorted "$GENE_A" "$GENE_B")"
}

@test "one gene's frequent P bases are not its own" {
    simulate 8000 "$GENE_A:3 ${GENE_A}GG:1 $GENE_B:3 $GENE_C:3" >cdr3.tsv
    same "$(refined cdr3.tsv | columns sequence | sort)" "$(sorted "$GENE_A" "$GENE_B" "$GENE_C")"
}

@test "small mutated sets give most of their genes, and no base that is not in one" {
    for set in '163 3300 .02' '4 3900 .05' '106 2100 .05' '403 3300 .05' '90 1500 .02' '20085 2245 .03'; do
        read -r seed reads rate <<<"$set"
        vdjsim -q -n "$reads" --seed "$seed" --mutation "$rate" --genotype truth.tsv | cdr3consensus -q >cdr3.tsv
        by_name 'v("segment") == "D" { print v("sequence") }' truth.tsv >true.txt
        refined cdr3.tsv | columns sequence >found.txt
        holds "$(wc -l <found.txt) >= 14"
        while read -r gene; do grep -q "$gene" true.txt; done <found.txt
        cat found.txt >>all.txt
        grep -xFf true.txt found.txt >>whole.txt
    done
    holds "$(wc -l <all.txt) >= 100 && $(wc -l <whole.txt) >= 46"
}

@test "wrong, absent and missing candidates make no difference, nor do threads and order" {
    simulate 4000 "$GENE_A:1 $GENE_B:1" 0.01 5 >cdr3.tsv
    tsv sequence "CC${GENE_A:0:20}" "${GENE_B:4:9}T${GENE_B:14:10}" "$GENE_C" ACTACTACGGTATGGAC >rough.tsv
    drefine -q -t 1 cdr3.tsv rough.tsv >genes.tsv
    same "$(columns sequence genes.tsv | sort)" "$(sorted "$GENE_A" "$GENE_B")"
    same "$(drefine -q --de-novo cdr3.tsv | columns sequence | sort)" "$(sorted "$GENE_A" "$GENE_B")"
    same "$(tsv sequence | drefine -q cdr3.tsv | columns sequence | sort)" "$(sorted "$GENE_A" "$GENE_B")"
    drefine -q -t 3 <(tsv junction && sed 1d cdr3.tsv | sort) rough.tsv | cmp - genes.tsv
}

@test "two genes of which one ends as the other begins are not joined" {
    local first=${GENE_A:0:22} second=${GENE_A:12}
    simulate 3000 "$first:1 $second:1" 0.03 >cdr3.tsv
    same "$(tsv sequence "$GENE_A" | drefine -q cdr3.tsv | columns sequence | sort)" "$(sorted "$first" "$second")"
}

@test "two like genes in a small mutated set are not blended" {
    local first=AGGATATTGTAGTGGTGGTAGCTGCTACTCC second=AGCATATTGTGGTGGTGATTGCTATTCC
    simulate 600 "$first:1 $second:1" 0.05 2 >cdr3.tsv
    tsv sequence CATATTGTGGTGGTGATTGCTGCTACTCC >rough.tsv
    same "$(drefine -q cdr3.tsv rough.tsv | columns sequence | sort)" "$(sorted "$first" "$second")"
}

@test "a gene joined backwards is not a second gene" {
    simulate 4000 "$GENE_A:20 $(rev <<<"$GENE_A" | tr ACGT TGCA):1" >cdr3.tsv
    same "$(drefine -q --de-novo cdr3.tsv | columns sequence)" "$GENE_A"
}

@test "a variant a twentieth as common as its gene is taken for a mutant, though it is a candidate" {
    simulate 4000 "$GENE_A:20 $ALLELE:1" >cdr3.tsv
    same "$(tsv sequence "$GENE_A" "$ALLELE" | drefine -q cdr3.tsv | columns sequence)" "$GENE_A"
}

@test "a stretch that keeps its distance from the CDR3's end is not a D gene" {
    simulate 2500 "$GENE_A:1" | awk -v piece="$GENE_C" 'NR > 1 && NR % 4 == 0 {
            $0 = substr($0, 1, 25) piece
            for (i = 1; i <= 4; i++) $0 = $0 substr("ACGT", int(NR / 4 ^ i) % 4 + 1, 1)
        } 1' >cdr3.tsv
    same "$(tsv sequence "$GENE_A" "$GENE_C" | drefine -q cdr3.tsv | columns sequence)" "$GENE_A"
}

@test "a large clone is not a gene" {
    simulate 4000 "$GENE_A:1" >cdr3.tsv
    awk 'BEGIN { s = "TGTGCGAGACCTTAGCCATCGATTGCAAGGCTTTGACTACTGG"
        for (i = 10; i < 30; i++) for (j = i + 1; j < 31; j++)
            print substr(s, 1, i - 1) "A" substr(s, i + 1, j - i - 1) "G" substr(s, j + 1) }' >>cdr3.tsv
    same "$(refined cdr3.tsv | columns sequence)" "$GENE_A"
}

@test "a sample's counts are scaled to the whole set" {
    simulate 6000 "$GENE_A:1" >cdr3.tsv
    holds "abs($(drefine -q --de-novo --sample 2000 cdr3.tsv | columns count) / 6000 - 1) < 0.05"
}

@test "a set too small to give candidates is searched without them" {
    simulate 1000 "$GENE_A:1" >cdr3.tsv
    same "$(tsv sequence | drefine -q cdr3.tsv | columns sequence)" "$GENE_A"
}

@test "CDR3s without a D give no gene, and too few give no answer" {
    simulate 8000 -:1 0.01 >cdr3.tsv
    tsv sequence "$GENE_A" >rough.tsv
    drefine cdr3.tsv rough.tsv >genes.tsv 2>err
    same "$(wc -l <genes.tsv)" 1
    grep -q 'no D gene shows' err
    head -n 1000 cdr3.tsv >small.tsv
    refuses 1 'too few' drefine small.tsv rough.tsv
    simulate 100 "$GENE_A:1" >tiny.tsv
    refuses 1 'too few' drefine tiny.tsv rough.tsv
    same "$(tsv sequence | drefine <(tsv junction) | wc -l)" 1
}

@test "the example finds most human genes, and none that is unknown" {
    make -s -f "$SOURCE/examples/dgenes/Makefile" >/dev/null 2>&1
    holds "$(columns nearest_allele classified.tsv | cut -d'*' -f1 | sort -u | wc -l) >= 20"
    same "$(columns class classified.tsv | grep -c gene || true)" 0
}
