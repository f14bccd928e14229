load helpers
load clones

A=TGTGCGAGAGATCGGTATAGCTGG # 24 bases
A2=TGTGCGAGAGATCGGTATCCCTGG
A4=TGTGCGAGAGATCGAAATCCCTGG
KAPPA=TGTCAACAGAGTTACAGTTTC

# crowded_clones VDJSIM-OPTION...: heavy chains that all have one V and one J.
crowded_clones() {
    germset --built-in -l IGH -f fasta | awk '/^>/ { keep = /IGHV3-23\*01|IGHD|IGHJ4\*02/ } keep' >few.fa
    simulate_clones -g few.fa --usage-range 100 "$@"
}

@test "links step by step, up to and including the threshold" {
    tsv 'v_call j_call junction' "IGHV1-2*02 IGHJ4*02 $A" "IGHV1-2*04 IGHJ4*01 $A2" \
        "IGHV1-2*02 IGHJ4*02 $A4" "IGHV1-3*01 IGHJ4*02 $A" "IGHV1-2*02 IGHJ5*02 $A" \
        "IGHV1-2*02 IGHJ4*02 ${A}TGG" >in.tsv
    same "$(clonecall --threshold 0.0833334 in.tsv | partition)" '1 1 1 2 3 4'
    same "$(clonecall --threshold 0.083 in.tsv | partition)" '1 2 3 4 5 6'
    same "$(clonecall in.tsv | columns dist_nearest | paste -sd,)" '0.0833,0.0833,0.0833,,,'
}

@test "ambiguous calls join rows that share a V and a J, and no others" {
    tsv 'v_call j_call junction' "IGHV1-2 IGHJ4 $A" "IGHV1-3 IGHJ4 $A" "IGHV1-2,IGHV1-3 IGHJ4 $A" \
        "IGHV1-2 IGHJ5 $A" "IGHV3-7 IGHJ4,IGHJ5 $A" >in.tsv
    same "$(clonecall in.tsv | partition)" '1 1 1 2 3'
}

@test "groups never share a clone_id" {
    tsv 'v_call j_call junction who' "TRBV2 TRBJ1-1 $A x" "TRBV2 TRBJ1-1 $A y" \
        "TRBV2 TRBJ1-1 $A x" >in.tsv
    same "$(clonecall -b who in.tsv | partition)" '1 2 1'
}

@test "subjects share no clone" {
    tsv 'v_call j_call junction subject_id' "IGHV1-2 IGHJ4 $A x" "IGHV1-2 IGHJ4 $A y" >in.tsv
    same "$(clonecall in.tsv | partition)" '1 2'
    same "$(clonecall --threshold 0.1 in.tsv | partition)" '1 2'
}

@test "a chimera gets no clone" {
    tsv 'v_call j_call junction chimeric' "IGHV1-2 IGHJ4 $A F" "IGHV1-2 IGHJ4 $A T" >in.tsv
    same "$(clonecall in.tsv 2>err | partition)" '1 -'
    grep -q '1 row.*chimera' err
}

@test "rows that cannot be placed are kept, empty and counted" {
    tsv 'v_call j_call junction' "~ IGHJ4 $A" 'IGHV1-2 IGHJ4 ~' "IGHV1-2 IGHJ4 ${A}N" \
        "IGHV1-2 IGHJ4 $A" | clonecall 2>err >out.tsv
    same "$(partition out.tsv)" '- - - 1'
    same "$(grep -c '1 row without' err)" 3
    same "$(tsv 'v_call j_call junction' | clonecall)" \
        "$(tsv 'v_call j_call junction clone_id dist_nearest clone_threshold')"
    refuses 1 vdjalign clonecall <(tsv sequence ACGT)
}

@test "without a valley each locus has its stated default" {
    tsv 'v_call j_call junction' "IGHV1-2 IGHJ4 $A" "TRBV2 TRBJ1-1 $A" >in.tsv
    vdjsim -n 1 -l IGK | airrcat in.tsv - | clonecall 2>err >out.tsv
    same "$(columns clone_threshold out.tsv | xargs)" '0.15 0 0.07'
    same "$(grep -c 'no valley' err)" 3
    vdjsim -n 5000 | clonecall 2>&1 >/dev/null | grep 'no valley'
}

@test "the threshold that it finds recovers 98% of simulated pairs, with 98% precision" {
    for mutation in 0.02 0.05 0.12; do
        simulate_clones -n 8000 --clone-size 4 --mutation $mutation --seed 7 | clonecall 2>err >out.tsv
        grep -q "threshold $(columns clone_threshold out.tsv | sort -u), at the valley" err
        read -r precision recall < <(pair_scores out.tsv)
        holds "$precision >= 0.98 && $recall >= 0.98"
    done
}

@test "unrelated junctions of a crowded V and J do not chain, unless a threshold is given" {
    crowded_clones -n 20000 --clone-size 3 --mutation 0.05 >in.tsv
    clonecall in.tsv 2>err >out.tsv
    grep -q 'used a lower threshold' err
    read -r precision recall < <(pair_scores out.tsv)
    holds "$precision >= 0.98 && $recall >= 0.99"
    read -r precision recall < <(airrcat -c truth,v_call,j_call,junction in.tsv | clonecall | pair_scores)
    holds "$precision >= 0.97 && $recall >= 0.97"
    read -r precision recall < <(clonecall --threshold "$(columns clone_threshold out.tsv | sort -u)" in.tsv | pair_scores)
    holds "$precision < 0.9"
    reverse_rows in.tsv | clonecall -t 3 | sort | cmp - <(sort out.tsv)
}

@test "naive chains of a crowded V and J form no large clone, though the germlines have no Ns" {
    crowded_clones -n 20000 >in.tsv
    holds "$(clonecall in.tsv | columns clone_id | sort | uniq -c | sort -n | awk 'END { print $1 }') <= 20"
    crowded_clones -n 12000 --clone-size 3 --mutation 0.05 | by_name '
        BEGIN { print "truth\tv_call\tj_call\tjunction\tsequence_alignment\tgermline_alignment" }
        { read = v("sequence_alignment"); OFS = "\t"
          print v("truth"), v("v_call"), v("j_call"), v("junction"), read, substr(v("germline_alignment"), 1, 309) substr(read, 310) }' |
        clonecall >out.tsv
    holds "$(pair_scores out.tsv | cut -d ' ' -f 1) >= 0.99"
}

@test "in a crowded V and J, clones with few mutations neither merge nor fall apart" {
    read -r precision recall < <(crowded_clones -n 20000 --clone-size 20 --mutation 0.01 | clonecall | pair_scores)
    holds "$precision >= 0.99 && $recall >= 0.995"
    read -r precision recall < <(crowded_clones -n 6000 --clone-size 4 --mutation 0.03 --shared 0 | clonecall | pair_scores)
    holds "$precision >= 0.95 && $recall >= 0.98"
}

@test "mutated light chains are not linked by hot spots" {
    read -r precision recall < <(simulate_clones -l IGK -n 8000 --clone-size 4 --mutation 0.15 | clonecall | pair_scores)
    holds "$precision >= 0.998 && $recall >= 0.98"
    read -r precision recall < <(simulate_clones -l IGK,IGL -n 30000 --clone-size 4 --mutation 0.05 | clonecall | pair_scores)
    holds "$precision >= 0.994 && $recall >= 0.91"
}

@test "shared mutations link junctions beyond the threshold, unless one is given" {
    simulate_clones -n 8000 --clone-size 4 --mutation 0.2 --seed 3 >in.tsv
    clonecall in.tsv >out.tsv
    read -r precision recall < <(pair_scores out.tsv)
    holds "$precision >= 0.99 && $recall >= 0.99"
    same "$(clonecall --threshold 0.15 in.tsv | partition)" \
        "$(airrcat -c v_call,j_call,junction in.tsv | clonecall --threshold 0.15 | partition)"
}

@test "relatives that share no mutation stay together" {
    simulate_clones -n 8000 --clone-size 4 --mutation 0.02 --shared 0 | clonecall >out.tsv
    read -r precision recall < <(pair_scores out.tsv)
    holds "$precision >= 0.98 && $recall >= 0.98"
}

@test "unpaired light chains are linked by their mutations, and undocumented alleles are none" {
    simulate_clones -l IGK,IGL -n 8000 --clone-size 4 --mutation 0.06 --novel 10 --novel-changes 6 |
        airrcat -c sequence_id,sequence,truth | vdjalign >in.tsv
    clonecall in.tsv >out.tsv
    read -r precision recall < <(pair_scores out.tsv)
    holds "$precision >= 0.99 && $recall >= 0.9"
    reverse_rows in.tsv | IGSIEVE_CHUNK_BYTES=500 clonecall -t 3 | sort | cmp - <(sort out.tsv)
}

@test "light chains that share the many differences of an unknown allele are not kin" {
    vdjsim -l IGK -n 6000 --mutation 0 | airrcat -c sequence_alignment,germline_alignment,v_call,j_call,junction |
        awk -F '\t' -v OFS='\t' 'NR % 5 == 0 {
            for (i = 40; i < 300; i += 25) {
                old = substr($1, i, 1)
                $1 = substr($1, 1, i - 1) (old == "." ? "." : old == "A" ? "C" : "A") substr($1, i + 1)
            }
        } 1' >in.tsv
    holds "$(clonecall in.tsv | columns clone_id | sort -u | wc -l) >= 5900"
}

@test "a large light-chain clone is not taken for an allele because of its own faulty reads" {
    simulate_clones -l IGK -n 4000 --clone-size 1000 --mutation 0.08 --slips 0.3 |
        airrcat -c sequence_id,sequence,truth | vdjalign | clonecall >out.tsv
    read -r precision recall < <(pair_scores out.tsv)
    holds "$precision >= 0.99 && $recall >= 0.85"
}

@test "a few expanded light-chain clones need no mutations" {
    simulate_clones -l IGK,IGL -n 1000 --clone-size 20 --errors 0.003 --seed 31 >in.tsv
    clonecall in.tsv >out.tsv
    read -r precision recall < <(pair_scores out.tsv)
    holds "$precision >= 0.95 && $recall >= 0.95"
    same "$(airrcat -c v_call,j_call,junction in.tsv | clonecall | partition)" "$(partition out.tsv)"
    reverse_rows in.tsv | clonecall -t 3 | sort | cmp - <(sort out.tsv)
}

@test "exact copies of a light chain are one clone on a single mutation" {
    simulate_clones -l IGK -n 3000 --mutation 0.004 >once.tsv
    clonecall once.tsv once.tsv >out.tsv
    holds "$(pair_scores out.tsv | cut -d ' ' -f 2) >= 0.5"
}

@test "a primer's mismatches do not link light chains" {
    simulate_clones -l IGK -n 3000 | awk -F '\t' -v OFS='\t' '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == "sequence_alignment") at = i }
        NR % 8 == 0 { $at = "GAAATAGTGCTCACGCAGTCACCT" substr($at, 25) } 1' | clonecall >out.tsv
    holds "$(columns clone_id out.tsv | sort -u | wc -l) >= 2985"
}

@test "ambiguous calls do not make a V gene look clonal" {
    simulate_clones -l IGK -n 3000 | awk -F '\t' -v OFS='\t' '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        NR > 1 && !seen[$at["v_call"], $at["j_call"], length($at["junction"])]++ {
            $at["v_call"] = "IGKV0-" NR "," $at["v_call"] } 1' | clonecall >out.tsv
    holds "$(columns clone_id out.tsv | sort -u | wc -l) >= 2985"
}

@test "short junctions that differ in one stretch are not linked, but scattered changes are" {
    local v j=TTTGACTACTGG
    v=$(germset -q -s V | by_name 'v("allele") == "IGHV1-2*02" { print substr(v("sequence"), 1, 309) }')
    tsv 'v_call j_call junction sequence_alignment germline_alignment' >in.tsv
    for junction in TGTGCGAGAGAACGTAC$j TGTGCGAGAGACATGAC$j TCTGCGACAGAACGTAC${j/GAC/CAC} \
        TGTAAAAAAGGGGCCCC$j TGTCCCCCCTTTTTAAA$j TGTTTTTTTCCCAAAGG$j; do
        printf 'IGHV1-2\tIGHJ4\t%s\t%s\t%s\n' "$junction" "$v$junction" "${v}TGTGCGAGAGANNNNNN$j"
    done >>in.tsv
    same "$(clonecall --threshold 0.15 in.tsv | partition)" '1 1 1 2 3 4'
    same "$(clonecall in.tsv | partition)" '1 2 1 3 4 5'
}

@test "unmutated light chains of many clones stay apart, as do those without alignments" {
    simulate_clones -l IGK -n 2000 >in.tsv
    clonecall in.tsv >out.tsv
    same "$(columns clone_id out.tsv | sort -u | wc -l)" 2000
    reverse_rows in.tsv | clonecall | sort | cmp - <(sort out.tsv)
    sed '1s/sequence_id/name/' in.tsv >unnamed.tsv
    reverse_rows unnamed.tsv | clonecall | sort | cmp - <(clonecall unnamed.tsv | sort)
    airrcat -c v_call,j_call,junction in.tsv | clonecall 2>err >out.tsv
    same "$(columns clone_id out.tsv | sort -u | wc -l)" 2000
    grep -q '2000 light chains have no cell_id and no IMGT-gapped alignments' err
}

@test "light chains split a clone and then join it" {
    local heavy="IGHV1-2 IGHJ4" one="IGKV1-5 IGKJ1 $KAPPA" other="IGLV2-8 IGLJ2 $KAPPA"
    tsv 'cell_id v_call j_call junction productive' \
        "a $heavy $A T" "a $one T" "b $heavy $A T" "b $one T" "b $other F" \
        "c $heavy $A2 T" "c $other T" "d $heavy $A2 T" "e $heavy $A4 T" "f $one T" >in.tsv
    same "$(clonecall in.tsv | partition)" '1 1 1 1 1 2 2 2 1 3'
    same "$(clonecall --unpaired --threshold 0.15 in.tsv | partition)" '1 2 1 2 3 1 3 1 1 2'
    same "$(clonecall in.tsv | sort)" "$(reverse_rows in.tsv | clonecall | sort)"
}

@test "a barcode that two samples share is two cells" {
    tsv 'sample_id cell_id v_call j_call junction' "x a IGHV1-2 IGHJ4 $A" \
        "x a IGKV1-5 IGKJ1 $KAPPA" "y a IGHV1-2 IGHJ4 $A" "y a IGLV2-8 IGLJ2 $KAPPA" >in.tsv
    same "$(clonecall in.tsv | partition)" '1 1 2 2'
}

@test "row order, threads and chunks change nothing" {
    zcat "$EXAMPLES/vaccination.tsv.gz" >in.tsv
    clonecall -t 1 -b sample_id in.tsv | sort >one
    reverse_rows in.tsv | IGSIEVE_CHUNK_BYTES=500 clonecall -t 3 -b sample_id | sort | cmp - one
}

@test "a large bucket has the same clones, and the same distances up to the threshold" {
    awk 'BEGIN {
        srand(1); print "truth\tv_call\tj_call\tjunction"
        for (clone = 0; clone < 14000; clone++) {
            stem = ""
            for (i = 0; i < 40; i++) stem = stem substr("ACGT", 1 + int(4 * rand()), 1)
            print clone "\tIGHV1-2\tIGHJ4\t" stem "AA"
            if (clone % 2) print clone "\tIGHV1-2\tIGHJ4\t" stem "CC"
        }
    }' >in.tsv
    clonecall in.tsv 2>err >out.tsv
    same "$(pair_scores out.tsv)" '1 1'
    grep -q 'empty in 7000 rows' err
    same "$(columns dist_nearest out.tsv | grep -c 0.0476)" 14000
    same "$(clonecall --all-distances in.tsv | columns dist_nearest | grep -c .)" 21000
}

@test "files that name the subject's column in different ways are refused, not pooled" {
    local call='IGHV1-2*02 IGHJ4*02 TGTGCGAGAGATCGGGGCTACTTTGACTACTGG'
    tsv 'subject_id v_call j_call junction' "P1 $call" >one.tsv
    tsv 'subject v_call j_call junction' "P2 $call" "P3 $call" >two.tsv
    refuses 1 'must use the same one' clonecall one.tsv two.tsv
    sed -i 1s/subject/subject_id/ two.tsv
    same "$(clonecall -q one.tsv two.tsv | columns clone_id | sort -u | wc -l)" 3
}
