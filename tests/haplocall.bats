load helpers

# Each argument is 'ROWS V D J [JUNCTION]'. Junctions are made unrelated by a tail, unless they end in !.
reads() {
    tsv 'v_call d_call j_call junction'
    printf '%s\n' "$@" | awk -v OFS='\t' 'BEGIN { srand(1) } {
        for (i = 0; i < $1; i++) {
            tail = "CC"
            for (n = 0; n < 120; n++) tail = tail (rand() < 0.5 ? "A" : "C")
            print $2, ($3 == "~" ? "" : $3), $4, ($5 ~ /!/ ? substr($5, 1, length($5) - 1) : $5 tail)
        }
    }'
}

# The two chromosomes of a gene.
phased() {
    by_name 'v("gene") == "'"$1"'" { print v("state") == "present" ? v("alleles") : v("state") }' out.tsv | xargs
}

# true_haplotypes ANCHOR: each gene of truth.tsv on each chromosome, named by its allele of the anchor.
true_haplotypes() {
    by_name '{ for (side = 1; side <= 2; side++) if (v("haplotypes") ~ side) has[v("gene"), side] = v("allele"); genes[v("gene")] }
        END { for (gene in genes) for (side = 1; side <= 2; side++) print gene, has["'"$1"'", side], has[gene, side] }' truth.tsv
}

subject() {
    reads '100 IGHV1-2*02 IGHD3-3*01 IGHJ6*02 ACGATTTTTGGAGTGG' '2 IGHV1-2*02 ~ IGHJ6*03' '80 IGHV1-2*04 ~ IGHJ6*03' \
        '3 IGHV1-2*05 ~ IGHJ6*02' '9 IGHV1-2*02,IGHV1-2*04 ~ IGHJ6*02' \
        '50 IGHV1-3*01 ~ IGHJ6*02' '40 IGHV1-3*01 ~ IGHJ6*03' '4 IGHV1-3*01 ~ IGHJ6*04' \
        '60 IGHV1-8*01 ~ IGHJ6*03' '1 IGHV1-8*02 ~ IGHJ6*02' \
        '2 IGHV1-45*01 ~ IGHJ6*02' '500 IGHV1-58*01 ~ IGHJ4*02' \
        '40 IGHV1-69*01,IGHV1-69D*01 ~ IGHJ6*02' '30 IGHV1-69*02 ~ IGHJ6*03' '25 IGHV1-69*06 ~ IGHJ6*03' \
        '90 IGHV3-7*01 ~ IGHJ6*02 TGTGCGTGG!'
}

@test "alleles, deletions and duplications are phased through strays and a third anchor allele" {
    subject | haplocall >out.tsv
    same "$(columns anchor_allele out.tsv | sort -u | xargs)" 'IGHJ6*02 IGHJ6*03'
    same "$(phased IGHV1-2)" 'IGHV1-2*02 IGHV1-2*04'
    same "$(phased IGHV1-3)" 'IGHV1-3*01 IGHV1-3*01'
    same "$(phased IGHV1-8)" 'deleted IGHV1-8*01'
    same "$(phased IGHV1-45)" 'IGHV1-45*01 unknown'
    same "$(phased IGHV1-58)" 'unknown unknown'
    same "$(phased IGHD3-3)" 'IGHD3-3*01 deleted'
    same "$(phased IGHV1-69)" 'IGHV1-69*01 IGHV1-69*02,IGHV1-69*06'
    same "$(grep -P '^IGHV1-69\t' out.tsv | cut -f 5,6,8 | xargs)" '40 40 T 30,25 55 F'
}

@test "reads too short to tell a gene's alleles apart are no third allele" {
    { subject && reads '20 IGHV1-2*02,IGHV1-2*07 ~ IGHJ6*03' '60 IGHV1-2*02,IGHV1-2*07 ~ IGHJ6*02' | tail -n +2; } | haplocall >out.tsv
    same "$(phased IGHV1-2)" 'IGHV1-2*02 IGHV1-2*04'
}

@test "the confidence of a deletion is its log10 likelihood ratio" {
    reads '30 IGHV1-2*02 ~ IGHJ6*02' '10 IGHV1-3*01 ~ IGHJ6*02' '40 IGHV1-3*01 ~ IGHJ6*03' | haplocall >out.tsv
    holds "abs($(by_name 'v("state") == "deleted" { print v("confidence") }' out.tsv) - 30 * log(0.99 / 0.5) / log(10)) < 0.001"
}

@test "a short match does not phase a D gene" {
    { subject && reads '30 IGHV1-3*01 IGHD5-24*01 IGHJ6*0'{2,3}' GATGGCT' | sed 1d; } | haplocall >out.tsv
    same "$(phased IGHD5-24)" 'unknown unknown'
}

@test "a sixth of a chromosome's reads are miscalls, not a second copy" {
    { subject && reads '50 IGHV4-59*01 ~ IGHJ6*0'{2,3} '10 IGHV4-59*02 ~ IGHJ6*0'{2,3} | sed 1d; } | haplocall >out.tsv
    same "$(phased IGHV4-59)" 'IGHV4-59*01 IGHV4-59*01'
}

@test "chimeras that put every allele with both anchor alleles make no duplication and hide no deletion" {
    reads '240 IGHV1-'{2,18,46,69}'*01 ~ IGHJ6*02' '30 IGHV1-'{2,18,46,69}'*01 ~ IGHJ6*03' \
        '64 IGHV1-'{2,18,46,69}'*02 ~ IGHJ6*03' '8 IGHV1-'{2,18,46,69}'*02 ~ IGHJ6*02' \
        '270 IGHV3-'{7,9,11,15}'*02 ~ IGHJ6*03' '30 IGHV3-'{7,9,11,15}'*02 ~ IGHJ6*02' |
        haplocall --report report.tsv >out.tsv
    same "$(phased IGHV1-2)" 'IGHV1-2*01 IGHV1-2*02'
    same "$(phased IGHV3-9)" 'deleted IGHV3-9*02'
    holds "abs($(by_name 'v("name") == "chimera_share" { print v("value") }' report.tsv) - 0.19) < 0.02"
    same "$(by_name 'v("name") == "chimera_share" { print v("group") }' report.tsv)" IGH
}

@test "a second allele on one chromosome needs more than a few reads, and to be common in its gene" {
    { subject && reads '4 IGHV3-11*01 ~ IGHJ6*02' '3 IGHV3-11*04 ~ IGHJ6*02' \
        '12 IGHV4-4*02 ~ IGHJ6*02' '300 IGHV4-4*02 ~ IGHJ4*02' '10 IGHV4-4*07 ~ IGHJ6*02' \
        '200 IGHV4-39*01 ~ IGHJ6*02' '900 IGHV4-39*01 ~ IGHJ4*02' '140 IGHV4-39*07 ~ IGHJ6*02' | sed 1d; } | haplocall >out.tsv
    same "$(phased IGHV3-11)" 'IGHV3-11*01 unknown'
    same "$(phased IGHV4-4)" 'IGHV4-4*02 deleted'
    same "$(phased IGHV4-39)" 'IGHV4-39*01,IGHV4-39*07 deleted'
}

@test "an allele that one chromosome uses four times as much as the other is no sign of chimeras" {
    reads '800 IGHV1-69*01 ~ IGHJ6*02' '200 IGHV1-69*01 ~ IGHJ6*03' '200 IGHV3-23*01 ~ IGHJ6*02' '800 IGHV3-23*01 ~ IGHJ6*03' \
        '40 IGHV1-2*02 ~ IGHJ6*02' '40 IGHV1-2*04 ~ IGHJ6*03' | haplocall >out.tsv
    same "$(phased IGHV1-69)" 'IGHV1-69*01 IGHV1-69*01'
}

@test "reads that may be another gene's show no deletion" {
    { subject && reads '40 IGHV3-30*02,IGHV3-30-5*02 ~ IGHJ6*02' | tail -n +2; } | haplocall >out.tsv
    same "$(phased IGHV3-30-5)" 'IGHV3-30-5*02 unknown'
}

@test "two reads of an allele that is rare among its gene's are not a sure call" {
    confidence() {
        { subject && reads '2 IGHV3-20*01 ~ IGHJ6*02' "$1" | tail -n +2; } | haplocall |
            by_name 'v("alleles") == "IGHV3-20*01" { print v("confidence") }'
    }
    holds "$(confidence '30 IGHV3-20*01 ~ IGHJ4*02') >= 3 && $(confidence '30 IGHV3-20*04 ~ IGHJ4*02') < 3"
}

@test "subjects are phased apart without -b, and chimeras are left out" {
    subject | airrcat --set subject_id=a --set chimeric=F >a.tsv
    reads '99 IGHV1-8*01 ~ IGHJ6*02' | airrcat --set subject_id=a --set chimeric=T >chimeras.tsv
    subject | sed 's/IGHV1-8/IGHV1-18/' | airrcat --set subject_id=b >b.tsv
    haplocall a.tsv chimeras.tsv b.tsv 2>err >out.tsv
    same "$(by_name 'v("state") == "deleted" && /IGHV/ { print v("subject_id"), v("gene") }' out.tsv | xargs)" \
        'a IGHV1-8 b IGHV1-18'
    grep -q '99 rows.*chimera' err
}

@test "an allele that is named by its sequence shows no deletion" {
    { subject && reads '40 IGHV3-K7F3AQ*x4f ~ IGHJ6*02' | tail -n +2; } | haplocall >out.tsv
    same "$(phased IGHV3-K7F3AQ)" 'IGHV3-K7F3AQ*x4f unknown'
}

@test "two J genes that pass for alleles are no anchor, though one V favours one" {
    reads '20 IGLV1-'{1..12}'*01 ~ IGLJ2*0'{1,2} '30 IGLV10-54*01 ~ IGLJ2*01' >in.tsv
    refuses 1 'separate no V alleles' haplocall in.tsv
}

@test "one clone is no evidence of a deletion" {
    subject >in.tsv
    haplocall in.tsv >out.tsv
    same "$(phased IGHV3-7)" 'IGHV3-7*01 unknown'
    haplocall --every-read in.tsv >out.tsv
    same "$(phased IGHV3-7)" 'IGHV3-7*01 deleted'
}

@test "a clone's mutated junctions are one witness, so they make no deletion" {
    vdjsim -q -n 30000 --mutation 0.05 --clone-size 6 --heterozygous IGHJ6 --genotype truth.tsv |
        airrcat -c v_call,d_call,j_call,junction >in.tsv
    true_haplotypes IGHJ6 | awk -F '\t' '$3 != "" { print $1 "\t" $2 }' | sort >carried.txt
    false_deletions() {
        haplocall -a IGHJ6 "$@" in.tsv | by_name 'v("state") == "deleted" { print v("gene"), v("anchor_allele") }' |
            sort | comm -12 - carried.txt | wc -l
    }
    same "$(false_deletions)" 0
    holds "$(false_deletions --every-read) > 3"
}

@test "rows with one clone_id are one witness, in a light chain too" {
    { reads '60 IGKV1-5*01 ~ IGKJ2*01' '60 IGKV1-5*03 ~ IGKJ2*02' | airrcat --set clone_id= &&
        reads '30 IGKV3-20*01 ~ IGKJ2*01' | airrcat --no-header --set clone_id=7; } | haplocall >out.tsv
    same "$(phased IGKV3-20)" 'IGKV3-20*01 unknown'
}

@test "an anchor that cannot serve gets its reason" {
    subject >in.tsv
    refuses 1 'IGHJ4 is homozygous' haplocall --anchor IGHJ4 in.tsv
    refuses 1 'no read calls IGHJ9' haplocall --anchor IGHJ9 in.tsv
    reads '50 IGHV1-2*02 ~ IGHJ6*0'{2,3,4} >mixed.tsv
    refuses 1 'three common alleles' haplocall mixed.tsv
    refuses 1 'has too few reads (' haplocall <(reads '9 IGHV1-2*02 ~ IGHJ6*02' '9 IGHV1-2*04 ~ IGHJ6*03')
    reads '50 IGHV1-2*02 ~ IGHJ6' >genes.tsv
    refuses 1 'no call of one allele' haplocall genes.tsv
    reads '20 IGHV1-2*02 IGHD2-2*0'{1,2}' IGHJ4*02' '90 IGHV1-2*02 IGHD2-2*01,IGHD2-2*02 IGHJ4*02' >tied.tsv
    refuses 1 'telling its alleles apart' haplocall --anchor IGHD2-2 tied.tsv
    reads '30 IGHV1-2*0'{2,4}' IGHD9-9*0'{1,2}' IGHJ4*02' >arbitrary.tsv
    refuses 1 'separate no V alleles' haplocall arbitrary.tsv
    same "$(head -n 1 in.tsv | haplocall | wc -l)" 1
}

@test "a D anchor counts only junctions that cover a telling base with its flanks" {
    printf '>%s\n%s\n' 'IGHD9-1*01' AGCTTATTGTGGTGATTGCTCTTCC 'IGHD9-1*02' AGCTTATTGTGGTGACTGCTCTTCC \
        'IGHD9-2*01' AGGATCTTGTAGTACCAGCTATGCC 'IGHD9-2*02' AGGATCTTGTAGTACCAGCTATACC >d.fasta
    reads '30 IGHV1-2*02 IGHD9-1*01 IGHJ4*02 TGTGGTGATTGCTC' '25 IGHV1-2*04 IGHD9-1*02 IGHJ4*02 TGTGGTGACTGCTC' \
        '40 IGHV1-2*04 IGHD9-1*01 IGHJ4*02 GCTTATTGTGGTGAT' '20 IGHV1-2*02 IGHD9-1*01 IGHJ4*02 GGTGATTGCTC!' \
        '99 IGHV1-2*02 IGHD9-2*01 IGHJ4*02 TACCAGCTATGCC' '99 IGHV1-2*04 IGHD9-2*02 IGHJ4*02 TACCAGCTATACC' >in.tsv
    same "$(haplocall -g d.fasta in.tsv | columns anchor_allele,alleles,counts | xargs)" \
        'IGHD9-1*01 IGHV1-2*02 31 IGHD9-1*02 IGHV1-2*04 25'
    refuses 1 'telling its alleles apart' haplocall -g d.fasta -a IGHD9-2 in.tsv
}

@test "each subject and locus has its own anchor, whatever the row order and threads" {
    {
        subject | sed '1s/^/who\t/; 2,$s/^/b\t/'
        reads '50 IGHV1-2*02 ~ IGHJ6*02' | sed '1d; s/^/a\t/'
        reads '20 IGKV1-5*01 ~ IGKJ2*01' '20 IGKV1-5*03 ~ IGKJ2*03' | sed '1d; s/^/b\t/'
    } >in.tsv
    haplocall -t 1 -b who in.tsv >out.tsv 2>err
    grep -q 'a: .*IGHJ6 is homozygous' err
    same "$(columns who out.tsv | uniq)" b
    same "$(phased IGKV1-5)" 'IGKV1-5*01 IGKV1-5*03'
    same "$(phased IGHV1-2)" 'IGHV1-2*02 IGHV1-2*04'
    { head -n 1 in.tsv && tail -n +2 in.tsv | tac; } | IGSIEVE_CHUNK_BYTES=500 haplocall -t 3 -b who | cmp - out.tsv
}

@test "a J gene that only looks heterozygous is passed over" {
    { subject && reads '900 IGHV1-2*0'{2,4}' ~ IGHJ5*0'{1,2} | sed 1d; } | haplocall >out.tsv
    same "$(columns anchor_allele out.tsv | sort -u | xargs)" 'IGHJ6*02 IGHJ6*03'
}

@test "the sure V calls on a simulated subject are its true haplotypes, by a J or a D anchor" {
    vdjsim -n 20000 --usage-range 100 --heterozygous IGHJ6 --heterozygous IGHD2-21 --deletions 0.1 --genotype truth.tsv >in.tsv
    { true_haplotypes IGHJ6 && true_haplotypes IGHD2-21; } >expected
    for anchor in IGHJ6 IGHD2-21; do
        haplocall -a $anchor in.tsv |
            by_name 'v("gene") ~ /V/ && v("confidence") >= 3 && v("ambiguous") == "F" {
                print v("gene"), v("anchor_allele"), v("alleles") }' >sure
        holds "$(wc -l <sure) >= 30"
        same "$(grep -vxFf expected sure)" ''
    done
}

@test "from mutated reads through vdjalign, the sure calls of V and D alleles are right" {
    vdjsim -q -n 20000 --seed 22 --mutation 0.05 --heterozygous IGHJ6 --deletions 0.1 --genotype truth.tsv -f fasta |
        vdjalign -q | haplocall -a IGHJ6 |
        by_name 'v("state") != "unknown" && v("confidence") >= 3 && v("ambiguous") == "F" {
            print v("gene"), v("anchor_allele"), v("alleles") }' >sure
    true_haplotypes IGHJ6 >expected
    holds "$(grep -c ^IGHV sure) >= 50 && $(grep -c ^IGHD sure) >= 20"
    same "$(grep -vxFf expected sure)" ''
}

@test "inserted columns do not part a light chain from its clone" {
    vdjsim -q -n 3000 -l IGK --heterozygous IGKJ2 --clone-size 4 --mutation 0.06 |
        airrcat -c sequence_alignment,germline_alignment,v_call,d_call,j_call,junction >plain.tsv
    awk -F '\t' -v OFS='\t' 'NR % 2 == 0 { sub(/^.../, "&GGG", $1); sub(/^.../, "&---", $2) } 1' plain.tsv >inserted.tsv
    haplocall -q --anchor IGKJ2 plain.tsv >expected.tsv
    holds "$(wc -l <expected.tsv) > 10"
    haplocall -q --anchor IGKJ2 inserted.tsv | cmp - expected.tsv
}
