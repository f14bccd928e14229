load ../helpers
load ../reads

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

# simulated SET 'CONDITION': we do at least as well as IgBLAST, and meet the condition too.
simulated() {
    local set=sim_human_igh_$1 figure
    need_shared
    annotate "$set" human_IG
    zcat "$DATA/$set.truth.tsv.gz" >truth.tsv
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

@test "a mouse's kappa V is not taken for the human lambda gene that has its first k-mer" {
    need_shared
    holds "$(vdjalign -q -c junction "$SHARED/data/cells/mouse_balbc.fasta.gz" | grep -c '^$') <= 710"
}

@test "a set's partial alleles do not draw heavily mutated reads away from whole ones" {
    need_shared
    local file germline=()
    for file in "$DATA/germline/imgt_mouse_IGH"*; do germline+=(-g "$file"); done
    vdjsim -q "${germline[@]}" -n 4000 --mutation 0.22 >truth.tsv
    airrcat -c sequence_id,sequence truth.tsv | vdjalign -q "${germline[@]}" | columns junction >called
    holds "$(grep -c '^$' called) <= 4 && $(wc -l <called) == 4000"
}

# count NAME: a count from report.tsv.
count() {
    awk -F '\t' -v name="$1" '$2 == "count" && $3 == name { print $5 }' report.tsv
}

@test "single cells of people, macaques and mice have no primers and hardly a chimera" {
    need_shared
    local cells=$SHARED/data/cells case
    cat "$SHARED"/data/germline/more/imgt_rhesus_IG* >rhesus.fasta
    for case in human:human_paired.fasta.gz:0 human:rhesus_10x_contigs.tsv.gz:1 rhesus.fasta:rhesus_10x_contigs.tsv.gz:0 \
        mouse:mouse_balbc.fasta.gz:0 human:mouse_balbc.fasta.gz:1; do
        IFS=: read -r set reads foreign <<<"$case"
        vdjalign -q -g "$set" -c chimeric --report report.tsv "$cells/$reads" >flags
        holds "$(count chimeric) <= 0.005 * $(count with_v) && $(count with_primer) == 0"
        holds "$(grep -c $'warning\tspecies' report.tsv) == $foreign"
    done
}

@test "hardly a cell is flagged against its own genotype" {
    need_shared
    vdjalign -q "$SHARED/data/cells/human_paired.fasta.gz" >cells.tsv
    genocall -q cells.tsv >genotype.tsv
    vdjalign -q -g genotype.tsv -c chimeric --report report.tsv cells.tsv >flags
    holds "$(count chimeric) <= 0.003 * $(count with_v)"
}

@test "a multiplex library has its primers masked and its crossovers flagged" {
    need_shared
    airrcat --where sample=Sample3_n,Sample7_n "$SHARED/data/raw/nfcore/merged.tsv.gz" |
        vdjalign -q --report report.tsv >naive.tsv
    holds "$(count chimeric) >= 0.1 * $(count with_v) && $(count chimeric) <= 0.15 * $(count with_v)"
    holds "$(by_name 'v("sequence_alignment") ~ /^AGG/' naive.tsv | wc -l) <= 0.02 * $(count with_v)"
}

@test "heavy chains get Cell Ranger's class" {
    need_shared
    local cells=$SHARED/data/cells table
    airrcat -c sequence_id,c_call "$cells/filtered_contig_annotations.csv.gz" >classes.tsv
    airrcat --join classes.tsv --on sequence_id "$cells/filtered_contig.fasta.gz" >human.tsv
    for table in human.tsv "$cells/rhesus_10x_contigs.tsv.gz"; do
        paste <(airrcat -c c_call "$table") <(airrcat -c sequence "$table" | vdjalign -q -c isotype) >both
        holds "$(awk '/^IGH/ { all++; right += substr($1, 1, 4) == $2 } END { print right / all }' both) >= 0.99"
    done
}

@test "crossovers are found by how far their parents differ" {
    vdjsim -q -n 5000 -l IGH --mutation 0.05 --errors 0.002 | columns v_call,sequence_alignment,germline_alignment |
        awk -F '\t' -f "$BATS_TEST_DIRNAME/chimeras.awk" | vdjalign -q -c sequence_id,chimeric | tail -n +2 >flags
    share() { # of the reads with FROM to TO differences; -1 for true reads
        sed 's/^true/-1/' flags | awk -v from="$1" -v to="$2" '$1 >= from && $1 <= to { all++; n += $2 == "T" } END { print n / all }'
    }
    holds "$(share -1 -1) <= 0.005 && $(share 5 9) >= 0.6 && $(share 10 999) >= 0.85"
}

@test "a family's primer is masked though each gene has too few clones to show it" {
    need_shared
    airrcat -c sequence "$SHARED/data/raw/nfcore/merged.tsv.gz" | sed -n '1p; 10000,11427p' |
        vdjalign -q --report report.tsv >some.tsv
    holds "$(count with_primer) >= 650"
}

@test "a primer's mask ends near the primer, though real frameworks have few mutations" {
    need_shared
    vdjalign -q "$SHARED/data/cells/human_paired.fasta.gz" | by_name 'BEGIN { print "v_call\tsequence" }
        v("locus") == "IGH" && v("v_germline_start") == 1 { print v("v_call") "\t" substr(v("sequence"), v("v_sequence_start")) }' >heavy.tsv
    primed heavy.tsv | vdjalign -q | columns v_primer_length >lengths
    holds "$(awk '{ near += $1 >= 22 && $1 <= 24 } END { print near / NR }' lengths) >= 0.98"
}

@test "an unread stretch gets no gap beside it, whichever gene each piece resembles" {
    need_shared
    airrcat -c sequence "$SHARED/data/cells/human_paired.fasta.gz" >whole.tsv
    awk 'NR > 1 { at = 150 + (NR - 1) % 150; $0 = substr($0, 1, at) "NNNNNNNNNN" substr($0, at + (NR - 1) % 97) } 1' whole.tsv >cut.tsv
    paste <(vdjalign -q -c v_cigar whole.tsv) <(vdjalign -q -c v_cigar cut.tsv) >both
    holds "$(awk '$1 !~ /[ID]/ && $2 ~ /[ID]/' both | wc -l) <= 2"
}

@test "hot spots of memory cells are no sign that the set fits poorly" {
    need_shared
    vdjalign -q -c chimeric --report report.tsv "$SHARED/data/cells/human_paired.fasta.gz" >flags
    holds "$(count clones_misfitting) <= 0.1 * $(count clones_surveyed)"
}

@test "a gap must save more than a mismatch, so few of a mouse's reads get one against human genes" {
    need_shared
    holds "$(vdjalign -q -c v_cigar "$SHARED/data/cells/mouse_balbc.fasta.gz" | grep -c '[ID]') <= 290"
}
