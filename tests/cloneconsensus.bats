load helpers
load clones

# IGHV3-23 with IMGT gaps, and a junction's and J gene's worth of bases after it.
setup_file() {
    V=$(germset --built-in -q -f fasta -l IGH -s V | airrcat | by_name 'v("sequence_id") == "IGHV3-23*01" { print v("sequence") }')
    export GERMLINE=${V:0:312}GCGAAAGATTACTTTGACTACTGGGGCCAGGGAACCCTGGTCACCGTCTCC
}

# with COLUMN LETTERS [SEQUENCE]: the sequence with those letters from that 1-based column on.
with() {
    local sequence=${3:-$GERMLINE}
    echo "${sequence:0:$1-1}$2${sequence:$1-1+${#2}}"
}

# clone SEQUENCE...: one productive clone.
clone() {
    tsv 'clone_id sequence_alignment germline_alignment'
    for sequence; do tsv "1 $sequence $GERMLINE"; done
}

consensus() {
    cloneconsensus "$@" | columns sequence_alignment
}

@test "the five methods" {
    clone "$(with 1 CCC)" "$(with 1 CAT)" "$(with 1 GGG)" >in.tsv # the germline has GAG
    same "$(consensus in.tsv)" "$(with 1 CAG)"
    same "$(consensus --published in.tsv)" "$(with 1 CAT)"
    same "$(consensus --method thresholdedFreq in.tsv)" "$(with 1 CNN)"
    same "$(consensus --method thresholdedFreq --min-frequency 0.7 in.tsv)" "$(with 1 NNN)"
    same "$(consensus --method catchAll in.tsv)" "$(with 1 SVB)"
    same "$(consensus --method mostMutated in.tsv)" "$(with 1 CCC)"
    same "$(consensus --method leastMutated in.tsv)" "$(with 1 GGG)"
    refuses 2 thresholdedFreq cloneconsensus --min-frequency 0.7 in.tsv
}

@test "it keeps the columns that more than half reach, in sequence and germline alike" {
    clone "$GERMLINE" "${GERMLINE:0:340}" "${GERMLINE:0:330}" | cloneconsensus >out.tsv
    same "$(columns sequence_alignment,germline_alignment out.tsv)" \
        "$(tsv "${GERMLINE:0:340} ${GERMLINE:0:340}")"
}

@test "members that are not productive do not spoil a clone" {
    tsv 'sequence_id clone_id productive sequence_alignment germline_alignment' \
        "a 1 F $(with 1 TAG) $GERMLINE" "b 1 F $(with 1 TAG) $GERMLINE" \
        "c 1 T $(with 1 CAG) $GERMLINE" "d 2 F $(with 1 TAG) $GERMLINE" \
        "e 3 F $(with 2 -) $GERMLINE" "f 3 F $(with 2 -) $GERMLINE" "g 3 T $GERMLINE $GERMLINE" >in.tsv
    same "$(cloneconsensus in.tsv | columns sequence_id,productive,sequence_alignment)" \
        "$(tsv "c T $(with 1 CAG)" "d F $(with 1 TAG)" "g T $GERMLINE")"
    same "$(cloneconsensus --published in.tsv | columns sequence_id | xargs)" 'a d e'
}

@test "ties go to the germline, so that a private mutation to any base is dropped" {
    clone "$(with 1 AAGTTG)" "$(with 7 GAGCCG)" >in.tsv
    same "$(consensus in.tsv)" "$GERMLINE"
    same "$(consensus --published in.tsv)" "$(with 1 AAGTTGGAG)"
}

@test "masked and unread bases do not vote" {
    clone "$(with 1 NNNNNN)" "$(with 1 ......)" "$(with 1 NCG)" >in.tsv
    same "$(consensus in.tsv)" "$(with 1 NCG)"
    same "$(consensus --method thresholdedFreq in.tsv)" "$(with 1 NCG)"
    same "$(consensus --published in.tsv | cut -c1-3)" NCG
    same "$(clone "$(with 1 NN)" "$(with 1 NN)" "$(with 1 CC)" | consensus --published)" "$(with 1 NN)"
}

@test "sound codons do not vote a stop together" {
    clone "$(with 1 TAC)" "$(with 1 TCG)" >in.tsv
    [[ $(consensus in.tsv) == @(TAC|TCG)* ]]
    same "$(clone "$(with 1 TAC)" "$(with 1 TCA)" | consensus --published)" "$(with 1 TAA)"
}

@test "chimeras are left out and counted" {
    tsv 'clone_id chimeric sequence_alignment germline_alignment' "1 T $(with 1 C) $GERMLINE" \
        "1 T $(with 1 C) $GERMLINE" "1 F $GERMLINE $GERMLINE" >in.tsv
    same "$(consensus in.tsv 2>err)" "$GERMLINE"
    grep -q '2 rows.*chimera' err
}

@test "a lone read keeps its expected errors, and a vote has none" {
    tsv 'clone_id v_errors sequence_alignment germline_alignment' "1 0.5 $GERMLINE $GERMLINE" \
        "2 0.5 $GERMLINE $GERMLINE" "2 0.7 $GERMLINE $GERMLINE" >in.tsv
    same "$(cloneconsensus in.tsv | columns v_errors | xargs)" '0.5 0'
}

@test "samples that number their clones alike are not merged" {
    for seed in 1 2; do vdjsim -n 600 --clone-size 3 --mutation 0.05 --seed $seed | clonecall -q >$seed.tsv; done
    cloneconsensus --report report.tsv 1.tsv 2.tsv >both.tsv
    cmp <(columns sequence_alignment both.tsv | sort) <({ consensus 1.tsv && consensus 2.tsv; } | sort)
    same "$(columns clone_id both.tsv | sort | uniq -d)" ''
    grep -q 'warning.reused_clone_ids' report.tsv
}

@test "rows of one clone_id are merged only as far as their genes and junctions are alike" {
    local as=AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
    while read -r one other changes extra clones; do
        tsv 'clone_id v_call junction sequence_alignment' "1 $one $as $GERMLINE" \
            "1 $other $(tr A C <<<"${as:0:changes}")${as:changes}${as:0:extra} $GERMLINE" >in.tsv
        same "$one $other $changes $extra $(cloneconsensus -q in.tsv | sed 1d | wc -l)" "$one $other $changes $extra $clones"
    done <<'END'
IGHV3-23 IGHV3-23 14 0 1
IGHV3-23 IGHV3-23 15 0 2
IGHV3-23 IGHV3-30 8 0 1
IGHV3-23 IGHV3-30 9 0 2
IGHV3-23 IGHV1-2 0 0 2
IGHV3-23 IGHV3-23 7 3 1
IGHV3-23 IGHV3-23 8 3 2
IGHV3-23 IGHV3-23 0 12 2
IGKV1-5 IGKV1-5 18 0 1
IGKV1-5 IGKV1-5 19 0 2
IGKV1-5 IGKV1-9 9 0 2
IGKV1-5 IGKV1-5 0 3 2
END
}

@test "a clone that spans samples is put in none of them" {
    vdjsim -n 1 | airrcat --set repertoire_id=R --set sample_id=day0 >a.tsv
    airrcat --set sample_id=day7 a.tsv >b.tsv
    same "$(cloneconsensus a.tsv b.tsv | by_name '{ print v("repertoire_id") "/" v("sample_id") "/" v("clone_size") }')" R//2
    same "$(cloneconsensus -b sample_id a.tsv b.tsv | columns sample_id | xargs)" 'day0 day7'
}

@test "a cell's light chains of sister genes are two rearrangements, however like their junctions" {
    vdjsim -n 1 -l IGL | airrcat --set clone_id=1 >one.tsv
    airrcat --set v_call='IGLV1-44*01' --set umi_count=9 --set cell_id=x one.tsv >a.tsv
    airrcat --set v_call='IGLV1-51*01' --set umi_count=4 --set cell_id=x one.tsv >b.tsv
    same "$(cloneconsensus -q a.tsv b.tsv | columns clone_size,umi_count | xargs)" '1 9'
    same "$(airrcat --set cell_id=y b.tsv | cloneconsensus a.tsv - | columns clone_size,umi_count | xargs)" '2 13'
}

@test "of a cell's two light chains, the one with more UMIs stands for the clone" {
    vdjsim -n 1 | airrcat --set umi_count=9 >heavy.tsv
    for strong in 1 2; do
        for seed in 1 2; do
            vdjsim -n 1 -l IGK --seed $seed | airrcat --set umi_count=$((seed == strong ? 40 : 3)) >$seed.tsv
        done
        airrcat --set clone_id=1 --set cell_id=AAAC-1 heavy.tsv 1.tsv 2.tsv | cloneconsensus 2>err >out.tsv
        same "$(columns locus,umi_count out.tsv | xargs)" 'IGH 9 IGK 40'
        same "$(columns junction out.tsv | tail -n 1)" "$(columns junction $strong.tsv)"
        grep -q '1 row.*weaker' err
    done
    airrcat --set productive=F 2.tsv >silent.tsv
    airrcat --set clone_id=1 --set cell_id=AAAC-1 heavy.tsv 1.tsv silent.tsv | cloneconsensus 2>err >out.tsv
    same "$(columns clone_id,umi_count out.tsv | xargs)$(cat err)" '1 9 1 3 1_2 40'
}

@test "the member with the most UMIs represents its clone" {
    tsv 'sequence_id clone_id umi_count sequence_alignment germline_alignment' \
        "a 1 2 $GERMLINE $GERMLINE" "b 1 30 $GERMLINE $GERMLINE" "c 1 4 $GERMLINE $GERMLINE" >in.tsv
    same "$(cloneconsensus in.tsv | columns sequence_id,umi_count | xargs)" 'b 36'
}

@test "loci and groups never mix" {
    vdjsim -n 1 -l IGK >kappa.tsv
    vdjsim -n 1 >heavy.tsv
    airrcat --set clone_id=1 kappa.tsv heavy.tsv >in.tsv
    same "$(cloneconsensus in.tsv | columns clone_id,locus | xargs)" '1 IGH 1 IGK'
    airrcat --set day=0 in.tsv >0.tsv
    airrcat --set day=7 in.tsv >7.tsv
    same "$(cloneconsensus 0.tsv 7.tsv | columns clone_size | xargs)" '2 2'
    same "$(cloneconsensus -b day 0.tsv 7.tsv | columns clone_size | xargs)" '1 1 1 1'
}

@test "two subjects' clones with one clone_id stay apart" {
    clone "$(with 1 C)" | airrcat --set subject=a >a.tsv
    clone "$(with 2 C)" | airrcat --set subject=b >b.tsv
    same "$(consensus a.tsv b.tsv)" "$(with 1 C && with 2 C)"
}

@test "stop_codon and rev_comp describe the consensus" {
    clone "$(with 1 TAG)" "$(with 4 TAG)" "$(with 7 TAG)" |
        airrcat --set productive=F --set stop_codon=T --set rev_comp=T >in.tsv
    same "$(cloneconsensus in.tsv | columns stop_codon,rev_comp | xargs)" 'F F'
}

@test "a member out of step after FWR3 votes on the V region only" {
    local shifted=${GERMLINE:0:312}A${GERMLINE:312:50}
    clone "$GERMLINE" "$(with 1 C "$shifted")" "$(with 1 C)" >in.tsv
    same "$(consensus in.tsv)" "$(with 1 C)"
    same "$(clone "$shifted" "$GERMLINE" "$shifted" | consensus)" "${GERMLINE:0:312}"
}

@test "a member that ends just after FWR3 is not taken to be out of step there" {
    local mutated
    mutated=$(with 313 TT)
    tsv 'clone_id umi_count sequence_alignment germline_alignment' "1 9 $GERMLINE $GERMLINE" \
        "1 1 $mutated $GERMLINE" "1 1 ${mutated:0:315} $GERMLINE" >in.tsv
    same "$(consensus in.tsv)" "$mutated"
}

@test "a member counts if its germline is a sister of its clone's, but not if it is of another family" {
    while read -r gene size; do
        other=$(germset --built-in -q -f fasta -l IGH -s V | airrcat --no-header -c sequence --where "sequence_id=$gene")
        other=${other:0:312}${GERMLINE:312}
        { clone "$GERMLINE" "$GERMLINE" && tsv "1 $other $other"; } >in.tsv
        same "$gene $(cloneconsensus -q in.tsv | columns clone_size)" "$gene $size"
    done <<'END'
IGHV3-30*01 3
IGHV1-2*02 2
END
}

@test "a far mutated member joins its clone through one between them" {
    local as=AAAAAAAAAAAAAA cs=CCCCCCCCCCCCCC
    tsv 'clone_id umi_count junction sequence_alignment' "1 3 $as$as$as $GERMLINE" "1 2 $cs$as$as $GERMLINE" \
        "1 1 $cs$cs$as $GERMLINE" >in.tsv
    same "$(cloneconsensus in.tsv | columns clone_size)" 3
}

@test "alignments without IMGT gaps or out of step are refused, or left out among good ones" {
    local bare=${GERMLINE//./}
    refuses 1 'not IMGT-gapped' cloneconsensus <(tsv 'clone_id sequence_alignment' "1 $bare")
    refuses 1 'not aligned' cloneconsensus <(clone "$bare")
    same "$(clone "$bare" "$bare" "$GERMLINE" | consensus 2>err)" "$GERMLINE"
    grep -q '2 rows.*not aligned' err
    refuses 1 clonecall cloneconsensus <(tsv sequence_alignment "$GERMLINE")
}

@test "no column contradicts the consensus, and counts are summed" {
    vdjsim -n 300 --clone-size 5 --mutation 0.05 -f fasta | vdjalign | clonecall | mutcount |
        airrcat --set duplicate_count=2 | cloneconsensus >out.tsv
    same "$(head -n 1 out.tsv | tr '\t' '\n' | grep -cE '^(mu_|fwr|cdr[12]|dist_)|identity')" 0
    same "$(by_name '{ bases = v("sequence_alignment"); gsub(/[.-]/, "", bases)
        rows += v("clone_size")
        wrong += bases != v("sequence") || !index(bases, v("junction")) || v("v_cigar") != "" ||
            v("duplicate_count") != 2 * v("clone_size") } END { print rows " " wrong }' out.tsv)" '300 0'
}

@test "row order, threads, vector code and a spooled table change nothing" {
    vdjsim -n 9000 --clone-size 4 --mutation 0.05 --out-of-frame 0.1 >in.tsv
    for method in mostCommon mostMutated; do
        cloneconsensus -t 1 --method $method in.tsv >one
        reverse_rows in.tsv | IGSIEVE_CHUNK_BYTES=5000 cloneconsensus -t 3 --method $method | cmp - one
        IGSIEVE_ISA=portable cloneconsensus --method $method in.tsv | cmp - one
    done
    same "$(columns clone_id one)" "$(columns clone_id in.tsv | sort -u | sort -V)"
}

@test "a clone too large to hold is voted on like a small one" {
    clone "$(with 200 TTT)" "$(with 130 CCC "$(with 200 TTT)")" "$GERMLINE" >three.tsv
    awk 'NR == 1; NR > 1 { for (i = 0; i < 1500; i++) print }' three.tsv >in.tsv
    same "$(cloneconsensus in.tsv | columns sequence_alignment,clone_size)" "$(tsv "$(with 200 TTT) 4500")"
}

@test "a header gives a header" {
    same "$(clone | cloneconsensus)" "$(tsv 'clone_id sequence_alignment germline_alignment clone_size')"
}

@test "a tree's inferred ancestors are not members of its clone" {
    vdjsim -q -n 600 --clone-size 6 --mutation 0.06 -f fasta | vdjalign -q | clonecall -q | clonetree -q >tree.tsv
    local reads
    reads=$(columns inferred tree.tsv | grep -c F)
    holds "$(columns inferred tree.tsv | grep -c T) > 100"
    cloneconsensus -q tree.tsv >consensus.tsv
    same "$(by_name '{ sum += v("clone_size") } END { print sum }' consensus.tsv)" "$reads"
    same "$(head -n 1 consensus.tsv | grep -cwE 'inferred|branch|parent_id')" 0
    same "$(clonetree -q tree.tsv | columns inferred | grep -c F)" "$reads"
}
