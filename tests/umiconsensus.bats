# shellcheck disable=SC2016 # awk programs
load helpers
load reads

# molecules 'AWK' [OPTION...]: the program calls read(umi, bases[, qualities]) with the molecules a
# and b, of 400 bases. Prints each row's count, and a, b or other.
molecules() {
    awk -v OFS='\t' "$BASES"'
        function read(umi, bases, quality) { print "r" ++n, bases, quality ? quality : run("I", length(bases)), umi }
        BEGIN { print "sequence_id\tsequence\tquality\tumi"; a = random(400); b = random(400); u = "ACGTTGCAAGGC"
                print a, b >"names"; '"$1"' }' >reads.tsv
    umiconsensus -q --report report.tsv "${@:2}" reads.tsv >molecules.tsv
    by_name 'BEGIN { getline <"names"; name[$1] = "a"; name[$2] = "b" }
        { print v("consensus_count") (v("sequence") in name ? name[v("sequence")] : "other") }' molecules.tsv | sort | paste -sd ' '
}

@test "simulated libraries come out exact, with nothing given" {
    for library in multiplex:0.88 race:0.85; do
        vdjsim -n 1500 --library "${library%:*}" --mutation 0.05 --r1 1.fq --r2 2.fq >truth.tsv
        read -r rows exact < <(pairmerge 1.fq 2.fq | readtrim -q | umiconsensus | score_molecules truth.tsv)
        holds "abs($rows - 1) < 0.005 && $exact >= ${library#*:}"
    done
}

@test "qualities are honest" {
    vdjsim -n 1500 --copies 2 --library race --r1 1.fq --r2 2.fq >truth.tsv
    pairmerge 1.fq 2.fq | readtrim --layout 'strand=reverse v=U12,X13 c=X20' | umiconsensus | by_name '
        BEGIN { for (q = 0; q < 50; q++) chance[sprintf("%c", q + 33)] = 10 ^ (-q / 10)
                while ((getline <"truth.tsv") > 0) insert[$1] = $NF }
        { name = v("sequence_id"); sub(/\..*/, "", name); read = v("sequence"); quality = v("quality"); truth = insert[name] }
        length(read) == length(truth) && read !~ /N/ { for (i = length(read); i; i--) {
            p = chance[substr(quality, i, 1)]; expected[p > 0.01] += p; errors[p > 0.01] += substr(read, i, 1) != substr(truth, i, 1)
        } }
        END { for (poor in errors) { ratio = errors[poor] / expected[poor]; print ratio; wrong += ratio < 0.7 || ratio > 1.3 }
              exit wrong || length(errors) != 2 }'
}

@test "one good base outweighs two poor ones, and a tie has no quality" {
    same "$(molecules 'read(u, a); for (i = 0; i < 2; i++) read(u, change(a, 9), put(run("I", 400), 9, "+"))')" 3a
    molecules 'read(u, a); read(u, change(a, 9)); read("TTTTTTTTTTTT", b)'
    same "$(columns quality molecules.tsv | cut -c8-10 | sort | paste -sd ' ')" 'CCC I$I'
}

@test "a large minority lowers the quality, as an early PCR error makes one" {
    same "$(molecules 'for (i = 0; i < 9; i++) read(u, i < 4 ? change(a, 1) : a)')" 9a
    same "$(columns quality molecules.tsv | cut -c1-2)" '$I'
}

@test "UMIs that differ by an error are joined, if their reads are copies" {
    same "$(molecules 'read(u, a); read(u, a); read(change(u, 5), a); read(put(u, 2, "N"), a); read(change(u, 7), b)')" '1b 4a'
    same "$(molecules 'read(u, a); read(u, a); read(put(u, 3, "") "T", a); read(substr(put(u, 3, "GG"), 1, 12), a)')" 4a
    same "$(columns umi molecules.tsv) $(reported joined_umis)" 'ACGTTGCAAGGC 2'
    same "$(molecules 'for (i = 0; i < 6; i++) read(i < 3 ? u : change(u, 5), a); read("GGGGCCCCAAAA", a)')" '1a 3a 3a'
}

@test "molecules that share a UMI are split, and poor reads are not" {
    same "$(molecules 'read(u, a); read(u, b); read(u, a); read(u, b); read(u, b)') $(reported shared_umis)" '2a 3b 1'
    relative='r = a; q = run("I", 400); for (i = 20; i < 400; i += 40) { r = change(r, i); q = put(q, i, "+") }'
    same "$(molecules "$relative; read(u, a); read(u, r)")" '1a 1other'
    same "$(molecules "$relative; read(u, a); read(u, r, q)")" 2a
    same "$(molecules 'r = a; for (i = 1; i <= 3; i++) r = put(r, 100 * i, "GATT"); read(u, a); read(u, change(r, 50))')" '1a 1other'
}

@test "indels and ends follow most reads, even if every read has its own" {
    same "$(molecules 'read(u, put(a, 50, "")); read(u, put(a, 150, "TTG")); read(u, put(a, 395, "")); read(u, substr(a, 6)); read(u, "GATTACA" a)')" 5a
}

@test "an unread stretch is filled from other pairs, or else stays marked" {
    gapped='g = substr(a, 1, 180) run("N", 10) substr(a, 211); q = run("I", 180) run("!", 10) run("I", 190)'
    same "$(molecules "$gapped; read(u, g, q); read(u, g, q); read(u, change(a, 300))")" 3a
    same "$(molecules "$gapped; read(u, g, q); read(u, g, q)")" 2other
    same "$(columns sequence,quality molecules.tsv)" "$(columns sequence,quality reads.tsv | uniq)"
}

@test "mates that barely overlap, or just meet, are joined by their V gene" {
    vdjsim -n 140 --mutation 0.05 | by_name "$BASES"'{
        cell = v("sequence"); overlap = NR % 7 * 2 - 4; print (overlap < 0 ? "unread" : cell) >"expected"
        printf "@p%d_%s\n%s\n+\n%s\n", NR, umi = random(12), substr(cell, 1, 200), run("5", 200) >"1.fq"
        printf "@p%d_%s\n%s\n+\n%s\n", NR, umi, turn(mate = substr(cell, 201 - overlap)), run("5", length(mate)) >"2.fq" }'
    pairmerge -q 1.fq 2.fq | umiconsensus | columns sequence | sed 's/.*NNNNNNNNNN.*/unread/' >got
    holds "$(sort got | comm -23 - <(sort expected) | wc -l) <= 2"
}

@test "a chimeric copy is left out" {
    same "$(molecules 'read(u, a); read(u, a); read(u, substr(b, 1, 150) substr(a, 151)); read(u, substr(a, 1, 200) substr(b, 201))')" 2a
    same "$(reported rows_in) $(reported copies) $(reported rows_out) $(reported 'a chimeric copy of its molecule')" '4 1 1 2'
    same "$(molecules 'read(u, a); read(u, a); read(u, substr(b, 1, 150) substr(change(a, 300), 151))')" 2a
    # Two molecules of one V gene may share a short UMI by chance.
    same "$(molecules 'u = "ACGTTGCA"; read(u, a); read(u, a); read(u, substr(a, 1, 200) substr(b, 201))')" '1other 2a'
}

@test "--min-count, and counts that rows bring" {
    same "$(molecules 'read(u, a); read(change(u, 1), a); read("TTTTTTTTTTTT", b)' --min-count 2)" 2a
    same "$(umiconsensus molecules.tsv molecules.tsv | columns consensus_count)" 4
}

@test "samples and people stay apart" {
    tsv 'sequence umi subject_id sample_id lane' 'ACGTACGT x1 Ann s1 '{1,2} 'ACGTACGT x1 Ann s2 1' 'ACGTACGT x1 Bob s1 1' >reads.tsv
    same "$(umiconsensus reads.tsv | columns subject_id,sample_id,consensus_count | sort)" "$(tsv 'Ann s1 2' 'Ann s2 1' 'Bob s1 1')"
    same "$(umiconsensus -b lane reads.tsv | columns subject_id,lane,consensus_count | sort)" "$(tsv 'Ann 1 2' 'Ann 2 1' 'Bob 1 1')"
    for name in sample repertoire_id; do
        same "$(sed "1s/sample_id/$name/" reads.tsv | umiconsensus | columns consensus_count | sort)" "$(tsv 1 1 2)"
    done
}

@test "rows without a UMI pass through, and failed ones are left out" {
    vdjsim -n 100 -f fastq >reads.fq
    readtrim -q reads.fq | umiconsensus | cut -f1-3 | cmp - <(airrcat reads.fq)
    umiconsensus reads.fq 2>&1 >/dev/null | grep 'no read has a UMI'
    same "$(tsv 'fail_reason sequence duplicate_count' 'dimer AC 1' '~ ACGT 3' | umiconsensus)" \
        "$(tsv 'sequence duplicate_count umi consensus_count' 'ACGT 3 ~ 3')"
    same "$(tsv 'sequence v_call fail_reason' 'ACGT ~ why' | umiconsensus | columns fail_reason)" why
    refuses 1 'differ in number' umiconsensus <(tsv 'sequence quality umi' 'ACGT III AAAA')
}

@test "without UMIs, exact PCR copies count once downstream" {
    vdjsim -n 300 --mutation 0.05 -f fastq >once.fq
    for copies in 1 3; do
        for ((i = 0; i < copies; i++)); do sed "1~4s/\$/.$i/" once.fq; done | readtrim -q | umiconsensus | vdjalign -q >rep.tsv
        mutcount -q rep.tsv | selpdf -q | pdfconv -q | columns pooled_sigma >"selection$copies"
        genocall -q rep.tsv | columns allele,in_genotype >"genotype$copies"
    done
    agrees selection1 <selection3
    cmp genotype1 genotype3
}

@test "spilling, threads, chunks and the instruction set change nothing" {
    vdjsim -n 1000 --umi 5 --r1 1.fq --r2 2.fq >truth.tsv
    pairmerge 1.fq 2.fq | readtrim --layout 'strand=reverse c=U5' >reads.tsv
    umiconsensus -q -t 1 reads.tsv >expected
    IGSIEVE_ISA=portable IGSIEVE_CHUNK_BYTES=9001 umiconsensus -q -t 3 --memory 1 --report report.tsv <reads.tsv | cmp - expected
    holds "$(reported spilled_bytes) > 3e6 && $(reported shared_umis) > 200 && abs($(reported rows_out) - 1000) < 15"
}
