load helpers

# planted ROWS EVERY: random 15-mers with weak random attributions. Of each EVERY rows, one holds
# AGCTA with positive ones and another GGGCC with negative ones, at any place.
planted() {
    awk -v rows="$1" -v every="$2" -v OFS='\t' 'BEGIN {
        srand(1)
        line = "kmer"
        for (i = 1; i <= 15; i++) line = line OFS "ig_" i
        print line
        for (row = 1; row <= rows; row++) {
            word = row % every == 0 ? "AGCTA" : row % every == 1 && row > 1 ? "GGGCC" : ""
            start = int(rand() * 11)
            kmer = line = ""
            for (i = 1; i <= 15; i++) {
                inside = word != "" && i > start && i <= start + 5
                kmer = kmer (inside ? substr(word, i - start, 1) : substr("ACGT", 1 + int(rand() * 4), 1))
                line = line OFS (rand() - 0.5) / 2 + (!inside ? 0 : word == "AGCTA" ? 1 : -1)
            }
            print kmer line
        }
    }'
}

@test "planted motifs are found wherever they lie, with their signs and weights" {
    planted 600 6 | shmmotif >out.tsv
    same "$(columns motif,consensus out.tsv | uniq | sed -E 's/\t.*(AGCTA|GGGCC).*/ \1/' | xargs)" \
        'up_1 AGCTA down_1 GGGCC'
    by_name '{
        if (v("members") < 90 || v("members") > 110 || abs(v("A") + v("C") + v("G") + v("T") - 1) > 1e-6) exit 1
        if (v("G") > 0.95 && abs(v("weight_G") - (v("motif") == "up_1" ? 1 : -1)) > 0.1) exit 1
    }' out.tsv
}

@test "a rare motif is found beside one with thousands of seqlets" {
    { planted 9000 2 | awk 'NR % 2' && planted 24 2 | awk 'NR > 1 && NR % 2' | sed 's/AGCTA/CTTGG/'; } |
        shmmotif | columns consensus | grep CTTGG
}

@test "noise, nine seqlets and copies of one row make no motif" {
    same "$(planted 300 1000 | shmmotif 2>err | wc -l)" 1
    grep -q 'no motif recurs' err
    planted 56 6 >nine.tsv
    same "$(awk '{ print } NR > 1 { print }' nine.tsv | shmmotif -q | wc -l)" 1
    same "$(shmmotif --min-seqlets 9 nine.tsv | columns motif,members | uniq | xargs)" 'up_1 9 down_1 9'
}

@test "motifs do not depend on threads or row order, and groups stand alone" {
    planted 1500 3 | awk -v OFS='\t' '{ print NR == 1 ? "part" : NR < 1300 ? "a" : "b", $0 }' >in.tsv
    shmmotif -t 1 -b part in.tsv >out.tsv
    { head -n 1 in.tsv && sed 1d in.tsv | tac; } | shmmotif -t 3 -b part | cmp - out.tsv
    grep -v ^a in.tsv | shmmotif -b part | cmp - <(grep -v ^a out.tsv)
}

@test "--logo gives the shares of each group's known bases" {
    tsv 'cluster kmer' '1 ACG' '1 ACG' '1 TCN' '1 GCT' '2 NTT' >in.tsv
    same "$(shmmotif --logo -b cluster in.tsv | columns motif,members,offset,A,C,G,T)" \
        "$(tsv '1 4 -1 0.5 0 0.25 0.25' '1 4 0 0 1 0 0' '1 4 1 0 0 0.6666667 0.3333333' \
            '2 1 0 0 0 0 1' '2 1 1 0 0 0 1')"
}

@test "--within takes one strand, or turns the other" {
    tsv kmer AGCTT AAGCT CCCCC >in.tsv
    same "$(shmmotif --logo --within WRC,gyw in.tsv | columns context,members,consensus | uniq)" \
        "$(tsv 'WR[C] 1 AGCTT' '[G]YW 1 AAGCT')"
    same "$(shmmotif --logo --within WRC --strand both in.tsv | columns members,consensus | uniq)" "$(tsv '2 AGCTT')"
}

@test "tests count both strands, and agree with wilcox.test in R" {
    tsv 'kmer mutability' 'TAT 5' 'AAT 3' 'ATA 3' 'ATT 8' 'TAT 9' 'TAC 1' 'AAG 3' 'GTA 5' 'TTT 2' 'TAN 7' 'CAT 0' >in.tsv
    same "$(shmmotif --compare WAT,WAV in.tsv | columns context1,context2,sites1,sites2,mean1,u,pvalue)" \
        "$(tsv 'W[A]T W[A]V 5 4 5.6 16.5 0.0666385')"
    same "$(shmmotif --compare WAT,WAV --strand top in.tsv | columns sites1,sites2)" "$(tsv '3 2')"
    same "$(shmmotif --compare WAT,WA --compare WA,WAT in.tsv | columns sites1,sites2 | xargs)" '5 5 5 5'
}

@test "frequencies come from counts, and the FDR is over the tests that could be made" {
    tsv 'kmer coverage to_A to_C to_G to_T' 'ACA 10 4 0 1 1' 'ACA 10 5 0 0 0' 'ACC 100 9 0 0 0' \
        'ACC 100 0 0 0 0' 'ACC 0 0 0 0 0' >in.tsv
    same "$(shmmotif -q --compare '[C]A,[C]C,[C]G' --compare '[C]C,[C]A' in.tsv | columns sites2,mean1,pvalue,fdr)" \
        "$(tsv '2 0.55 0.1666667 0.3333333' '0 0.55 ~ ~' '0 0.045 ~ ~' '2 0.045 1 1')"
}

@test "alleles' copies of two sites prove nothing, unless they are called independent" {
    { tsv 'kmer imgt_position mutability' && for i in {11..40}; do tsv "TAT 7 2$i" "TAC 9 1$i"; done; } >in.tsv
    holds "$(shmmotif --compare WAT,WAV in.tsv | columns pvalue) > 0.05"
    holds "$(shmmotif --compare WAT,WAV --independent in.tsv | columns pvalue) < 1e-12"
}

@test "productive reads at silent sites do not make their contexts look hot" {
    # In frameshifted reads both contexts have 2%; the productive ones are five times as mutated.
    tsv 'kmer coverage to_A to_C to_G to_T silent_coverage silent_mutations' \
        'ACA 100000 2000 0 0 0 0 0' 'ACC 500000 42000 0 0 0 400000 40000' >in.tsv
    shmmotif --compare '[C]C,[C]A' in.tsv | by_name '{ exit !(abs(v("mean1") - 0.02) < 1e-4 && v("mean2") == 0.02) }'
}

@test "unclear contexts and options are refused" {
    tsv 'kmer mutability' 'TAT 5' >in.tsv
    refuses 2 'in brackets' shmmotif --compare AGCT,WRC in.tsv
    refuses 2 'in brackets' shmmotif --compare WRCGYW,WRC in.tsv
    refuses 2 'IUPAC' shmmotif --compare 'W[RC],WRC' in.tsv
    refuses 2 'may reach 10' shmmotif --within 'AAAAAAAAAAA[C]' in.tsv
    refuses 2 'two or more' shmmotif --compare WRC in.tsv
    refuses 2 'neither' shmmotif --logo --compare WA,TW in.tsv
    refuses 1 'reaches past the 3-mers' shmmotif --compare WRC,SYC in.tsv
    refuses 2 'rename' shmmotif --logo -b position <(tsv 'kmer position' 'TAT 5')
    refuses 1 'run shmexplain' shmmotif in.tsv
}

@test "the example that follows the paper runs on the example reads" {
    make -s -f "$SOURCE/examples/interpret/Makefile" TRAIN='--filters 8 --epochs 3' K=9 tables
    same "$(columns cluster clusters.tsv | xargs)" '1 2 3 4 5 1 2 3 4 5 1 2 3 4 5 1 2 3 4 5'
    holds "$(columns auc contexts.tsv | sed -n 3p) > 0.8"
}

@test "silent counts that are not part of the site's are refused" {
    for counts in '500 1' '10 9' '-10 0'; do
        tsv 'kmer coverage to_A to_C to_G to_T silent_coverage silent_mutations' \
            'ACA 100 2 0 0 0 0 0' "ACC 100 4 0 0 0 $counts" >in.tsv
        refuses 1 'line 3: silent_coverage and' shmmotif --compare '[C]C,[C]A' in.tsv
    done
}

@test "clustered p-values equal those worked out from ranks" {
    # Ranks 1 to 8, and by position the sums of (rank - 4.5) x (in WAT - 0.5) are 3, 0, 0 and 3. Their
    # squares sum to 18, and the rows' own to 10.5, so z = (14 - 8 - 0.5) / sqrt(12 x 18 / 10.5).
    tsv 'kmer imgt_position mutability' 'TAC 1 1' 'TAC 1 2' 'TAC 2 3' 'TAC 2 6' \
        'TAT 3 4' 'TAT 3 5' 'TAT 4 7' 'TAT 4 8' >in.tsv
    shmmotif --compare WAT,WAV in.tsv | by_name '{ exit !(v("u") == 14 && abs(v("pvalue") - 0.112634) < 1e-5) }'
}

@test "a motif is found even if no window stands far above the background" {
    planted 1200 12 | awk -v OFS='\t' 'BEGIN { srand(1) }
        NR > 1 { for (i = 2; i <= NF; i++) $i += (rand() < 0.5 ? -1 : 1) * (i % 2 ? 1.1 : 0.9) * (i % 5 != 0) * ($i ^ 2 < 0.1) } 1' >weak.tsv
    shmmotif weak.tsv | columns consensus | grep -q GCT
}

@test "seqlets from different parts of one word are aligned into one motif" {
    planted 600 6 | shmmotif --window 3 | by_name 'v("motif") ~ /_1$/ && v("members") > 150 { print v("motif") }' | uniq >largest
    same "$(xargs <largest)" 'up_1 down_1'
}

# uneven GROUPS ROWS SPREAD WORD...: in each group the 15-mers hold the words in turn, with
# attributions that are spread over that range about 1.
uneven() {
    awk -v groups="$1" -v rows="$2" -v spread="$3" -v list="${*:4}" -v OFS='\t' 'BEGIN {
        srand(1)
        count = split(list, words, " ")
        for (i = 1; i <= 15; i++) line = line OFS "ig_" i
        print "part", "kmer" line
        for (row = 0; row < groups * rows; row++) {
            start = 2 + int(rand() * 7)
            kmer = line = ""
            for (i = 1; i <= 15; i++) {
                inside = i > start && i <= start + 5
                kmer = kmer (inside ? substr(words[1 + row % count], i - start, 1) : substr("ACGT", 1 + int(rand() * 4), 1))
                line = line OFS (inside ? 1 + spread * (rand() - 0.5) : (rand() - 0.5) / 2)
            }
            print int(row / rows), kmer line
        }
    }'
}

count_motifs() {
    shmmotif -q -b part | columns part,motif | uniq | grep -c up_
}

@test "a word's uneven seqlets make one motif, and a word that differs in one base another" {
    found=$(uneven 6 400 1.7 AGCTA AGCTC | count_motifs)
    holds "$found >= 12 && $found <= 14"
}

@test "a small motif has time to gather seqlets that are unlike each other" {
    holds "$(uneven 20 64 2.7 AAAAA CCCCC GGGGG TTTTT | count_motifs) >= 60"
}
