load ../helpers

DATA=$SHARED/data/annotation

# annotate SET GERMLINE-PREFIX: writes SET.tsv.
annotate() {
    local file germline=()
    for file in "$DATA/germline/imgt_$2"*; do germline+=(-g "$file"); done
    vdjalign -q "${germline[@]}" "$DATA/$1".fast* >"$1.tsv"
}

score() {
    /usr/bin/python3 "$SHARED/tools/score_annotation.py" "$1" "$2" 2>/dev/null
}

# IGHD3-10*02 has a dot in the IMGT file, which the truth copies into some junctions; no read has it.
truth() {
    zcat "$DATA/$1.truth.tsv.gz" | awk -F '\t' -v OFS='\t' '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == "junction") at = i }
        { gsub(/\./, "", $at); print }'
}

# simulated SET 'CONDITION': we do at least as well as IgBLAST, and meet the condition too.
simulated() {
    local set=sim_human_igh_$1 figure
    need_shared
    annotate "$set" human_IG
    truth "$set" >truth.tsv
    score "$set.tsv" truth.tsv | tee ours
    score "$DATA/$set.igblast.tsv.gz" truth.tsv | tee theirs
    for figure in v_first d_gene j_gene junction v_gapped; do
        holds "$(columns $figure ours) >= $(columns $figure theirs)"
    done
    holds "$(columns v_calls ours) <= $(columns v_calls theirs)"
    holds "$(columns d_calls ours) <= $(columns d_calls theirs)"
    by_name "{ exit !($2) }" ours
}

@test "unmutated reads" {
    simulated mut00 'v("junction") >= 99.3 && v("v_gapped") >= 97'
}

@test "5% mutation" {
    simulated mut05 'v("junction") >= 99.3 && v("v_gapped") >= 97'
}

@test "10% mutation" {
    simulated mut10 'v("junction") >= 99.3 && v("v_gapped") >= 97'
}

@test "20% mutation" {
    simulated mut20 'v("junction") >= 98 && v("v_gapped") >= 97 && v("d_gene") >= 65'
}

@test "flanks, strands, truncation, N, indels and random sequence" {
    simulated hard 'v("junction") >= 99.3 && v("false_calls") == 0'
    need_program airr-tools
    airr-tools validate rearrangement -a sim_human_igh_hard.tsv
}

@test "real reads get the V genes and junctions of which IgBLAST is sure" {
    need_shared
    for pair in human_igh_454:human_IG human_igh_memory_10x:human_IG human_igh_miseq:human_IG \
        human_igh_pbmc_10x:human_IG human_ighv1_454:human_IG human_light_memory_10x:human_IG \
        human_trb_short:human_TRB mouse_igh_10x:mouse_IG mouse_trb_10x:mouse_TRB; do
        set=real_${pair%:*}
        annotate "$set" "${pair#*:}"
        zcat -f "$DATA/$set".igblast.tsv* >peer.tsv
        { head -n 1 peer.tsv && by_name 'v("v_support") < 1e-5 && v("junction") != ""' peer.tsv; } >sure.tsv
        echo "$set"
        score "$set.tsv" sure.tsv | tee figures
        holds "$(columns v_gene figures) >= 99 && $(columns junction figures) >= 98"
    done
}

@test "human genes give the junctions of mouse reads" {
    need_shared
    cdr3extract -q "$DATA/real_mouse_igh_10x.fasta.gz" | columns sequence_id,junction | sort >ours
    zcat "$DATA/real_mouse_igh_10x.igblast.tsv.gz" | columns sequence_id,junction | sort >theirs
    holds "$(comm -12 ours theirs | wc -l) >= 0.9 * $(wc -l <theirs)"
}

@test "a set's partial alleles do not draw heavily mutated reads away from whole ones" {
    need_shared
    local file germline=()
    for file in "$DATA/germline/imgt_mouse_IGH"*; do germline+=(-g "$file"); done
    vdjsim -q "${germline[@]}" -n 4000 --mutation 0.22 >truth.tsv
    airrcat -c sequence_id,sequence truth.tsv | vdjalign -q "${germline[@]}" | columns junction >called
    holds "$(grep -c '^$' called) <= 4 && $(wc -l <called) == 4000"
}
