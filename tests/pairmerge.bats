# shellcheck disable=SC2016 # awk programs
load helpers
load reads

# pairs LENGTH...: error-free mates of 100 bases from a random insert of each length, and the inserts.
pairs() {
    awk -v lengths="$*" "$BASES"'BEGIN {
        for (i = 1; i <= split(lengths, length_of, " "); i++) {
            print insert = random(length_of[i]) >"inserts"
            printf "@p%d/1\n%s\n+\n%s\n", i, substr(insert random(100), 1, 100), run("5", 100) >"1.fq"
            printf "@p%d/2\n%s\n+\n%s\n", i, substr(turn(insert) random(100), 1, 100), run("5", 100) >"2.fq"
        } }'
}

@test "every overlap gives the insert, without the adapter that a mate ran into" {
    pairs {30..193}
    pairmerge 1.fq 2.fq >merged.tsv
    columns sequence merged.tsv | cmp - inserts
    same "$(columns sequence_id,fail_reason merged.tsv | tail -n 1)" "$(tsv 'p164 ~')"
    IGSIEVE_ISA=portable pairmerge 1.fq 2.fq | cmp - merged.tsv
}

@test "qualities add where the mates agree, and the better base wins where they do not" {
    printf '@a\nACGTTGCAAGGCTTACGATCGGATATCCAGTCCATGAN\n+\n5555555555555555555555555555I5+55555I!\n' >1.fq
    printf '@a\nTTGTCATGGTCGGGATATCCGATCGTAAGC\n+\nIIIIIII++I+5555555555555555555\n' >2.fq
    same "$(pairmerge 1.fq 2.fq | columns sequence,quality)" \
        "$(tsv 'ACGTTGCAAGGCTTACGATCGGATATCCAGACCATGACAA 5555555555IIIIIIIIIIIIIIIIII5????JJJJIII')"
}

@test "a run of confident miscalls does not undo an overlap" {
    awk "$BASES"'BEGIN {
        read = insert = random(160)
        for (i = 95; i <= 100; i++) read = change(read, i)
        printf "@p\n%s\n+\n%s\n", substr(read, 1, 100), run("I", 100) >"1.fq"
        printf "@p\n%s\n+\n%s\n", substr(turn(insert), 1, 100), run("I", 100) >"2.fq" }'
    same "$(pairmerge 1.fq 2.fq | columns sequence | awk '{ print length }')" 160
}

@test "an overlap is found though the second mate's end is unreadable" {
    pairs 110
    sed -i -E '2s/.{20}$/'"$(printf 'A%.0s' {1..20})"'/; 4s/.{20}$/'"$(printf '#%.0s' {1..20})"'/' 2.fq
    pairmerge 1.fq 2.fq | columns sequence | cmp - inserts
}

@test "mates that do not overlap are kept around an unread run" {
    pairs 200 205 300
    pairmerge -q --report report.tsv 1.fq 2.fq | columns sequence,quality >joined
    same "$(cut -f1 joined)" "$(sed -E 's/(.{100}).*(.{100})/\1NNNNNNNNNN\2/' inserts)"
    same "$(cut -f2 joined | cut -c100-111 | uniq)" '5!!!!!!!!!!5'
    same "$(reported joined) $(reported rows_out)" '3 3'
    reported few_overlaps | grep -q 100%
}

@test "a doubtful overlap is neither merged nor doubled" {
    pairs 194
    same "$(pairmerge -q 1.fq 2.fq | columns sequence)" "$(sed -E 's/.{97}/&NNNNNNNNNN/' inserts)"
}

@test "an unread run never passes for a deletion" {
    vdjsim -n 150 --library race --cycles 230 --copies 1 --quality 30 --r1 1.fq --r2 2.fq >/dev/null
    pairmerge -q 1.fq 2.fq | readtrim -q | vdjalign -q |
        by_name '{ sound += v("productive") == "T" && v("v_cigar") !~ /[ID]/ } END { exit sound < 140 }'
}

@test "poor tails merge rightly, and the merged qualities are honest" {
    vdjsim -n 1000 --library race --umi 0 --copies 1 --pcr-errors 0 --quality 12 --r1 1.fq --r2 2.fq >truth.tsv
    pairmerge 1.fq 2.fq | readtrim --layout 'strand=reverse v=X13 c=X20' | columns sequence,quality |
        paste - <(columns insert truth.tsv) | awk '
        BEGIN { for (q = 0; q < 50; q++) chance[sprintf("%c", q + 33)] = 10 ^ (-q / 10) }
        /NNNNNNNNNN/ { joined++; next }
        length($1) != length($3) { wrong++ }
        { for (i = length($1); i; i--) { errors += substr($1, i, 1) != substr($3, i, 1); expected += chance[substr($2, i, 1)] } }
        END { print joined, wrong, errors, expected; exit wrong || joined > 20 || errors > 1.15 * expected || errors < 0.85 * expected }'
}

@test "dimers and unread pairs get a reason, and the report accounts for each pair" {
    pairs 20 150
    printf '@p3\nNNNN\n+\n####\n' | tee -a 1.fq >>2.fq
    same "$(pairmerge -q --report report.tsv 1.fq 2.fq | columns fail_reason | paste -sd ,)" \
        'a primer or adapter dimer,,no bases were read'
    same "$(reported rows_in) $(reported rows_out) $(reported merged)" '3 1 1'
}

@test "interleaved, gzipped and CRLF files, and any threads, give the same rows" {
    vdjsim -n 600 --r1 1.fq --r2 2.fq --index i.fq >/dev/null
    pairmerge -t 1 1.fq 2.fq --index i.fq >expected
    same "$(columns index expected)" "$(airrcat i.fq | columns sequence)"
    paste -d '\n' <(paste - - - - <1.fq) <(paste - - - - <2.fq) | tr '\t' '\n' >both.fq
    pairmerge -t 3 --index i.fq <both.fq | cmp - expected
    pairmerge -t 3 <(gzip -1 <1.fq) <(sed 's/$/\r/' 2.fq) --index i.fq | cmp - expected
}

@test "files out of step are refused" {
    pairs {101..110}
    refuses 1 'line 9: the reads are out of step: p4/2 stands where the mate of p3/1' pairmerge 1.fq <(sed 9,12d 2.fq)
    refuses 1 'read p10/1 has no mate' pairmerge 1.fq <(head -n 36 2.fq)
    refuses 1 'read p10/2 has no mate' pairmerge <(head -n 36 1.fq) 2.fq
    refuses 1 'out of step' pairmerge 1.fq 2.fq --index <(sed 1,4d 1.fq)
    refuses 1 'read p2/1 has no mate' pairmerge <(head -n 4 1.fq && head -n 4 2.fq && sed -n 5,8p 1.fq)
    refuses 2 'named twice' pairmerge 1.fq 1.fq
    refuses 1 'limit of 2000' pairmerge 1.fq <(printf '>p1\n%02001d\n' 0 | sed 2s/0/A/g)
}

@test "titles give mates, UMIs and pRESTO's fields, but a sample's index is no UMI" {
    pairs 150
    umi_of() { pairmerge <(sed "1s#.*#@${1/\%/1}#" 1.fq) <(sed "1s#.*#@${1/\%/2}#" 2.fq) | columns "${2:-umi}"; }
    same "$(umi_of 'M1:2:FC:1:11:22:33:ACGTAC+GGTTAA %:N:0:TTTTTT')" ACGTAC+GGTTAA
    same "$(umi_of 'read_ACGTACGT/%') $(umi_of 'read RX:Z:ACGTACGN') $(umi_of 'read UMI:ACGTAA:IIIIII')" 'ACGTACGT ACGTACGN ACGTAA'
    same "$(umi_of 'SRR12.7.% x' sequence_id) $(umi_of 'read|PRIMER=VH%' primer)" 'SRR12.7 VH1'
    same "$(umi_of 'sample_CAT' 2>&1)" 'no column umi'
    pairs {101..150}
    sed -i 's#/[12]$#_ACGTACGT#' 1.fq 2.fq
    same "$(pairmerge 1.fq 2.fq | head -n 1)" "$(tsv 'sequence_id sequence quality fail_reason')"
}

@test "single reads pass through" {
    vdjsim -n 50 -f fastq >reads.fq
    pairmerge -q reads.fq | cmp - <(airrcat reads.fq)
}

@test "U is refused by the read filters, and does not become N" {
    printf '@a\nACGUACGUAC\n+\nIIIIIIIIII\n' >u.fastq
    refuses 1 'write T for it' pairmerge u.fastq <(cat u.fastq)
    refuses 1 'write T for it' readtrim u.fastq
}
