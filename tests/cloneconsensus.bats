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
    same "$(consensus in.tsv)" "$(with 1 CAT)"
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

@test "sound codons do not vote a stop together" {
    clone "$(with 1 TAC)" "$(with 1 TCA)" >in.tsv
    same "$(consensus in.tsv)" "$(with 1 TAC)"
    same "$(consensus --published in.tsv)" "$(with 1 TAA)"
}

@test "loci and groups never mix, nor do a cell's two light chains" {
    vdjsim -n 3 --clone-size 1 -l IGK --seed 3 >kappa.tsv
    { cat kappa.tsv && vdjsim -n 1 | tail -n +2; } | airrcat --set clone_id=1 >in.tsv
    cloneconsensus in.tsv 2>err >out.tsv
    same "$(columns locus,clone_size out.tsv | xargs)" 'IGH 1 IGK 1'
    grep -q '2 rows.*another rearrangement' err
    same "$(cloneconsensus -b junction in.tsv | columns clone_size | xargs)" '1 1 1 1'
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

@test "row order, threads and a spooled table change nothing" {
    vdjsim -n 9000 --clone-size 4 --mutation 0.05 --out-of-frame 0.1 >in.tsv
    for method in mostCommon mostMutated; do
        cloneconsensus -t 1 --method $method in.tsv >one
        reverse_rows in.tsv | IGSIEVE_CHUNK_BYTES=5000 cloneconsensus -t 3 --method $method | cmp - one
    done
    same "$(columns clone_id one)" "$(columns clone_id in.tsv | sort -u | sort -V)"
}

@test "a header gives a header" {
    same "$(clone | cloneconsensus)" "$(tsv 'clone_id sequence_alignment germline_alignment clone_size')"
}
