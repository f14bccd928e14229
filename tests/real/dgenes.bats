# Inferred D genes against simulated truth and the species' known genes.
load ../helpers
load ../dgenes

# score INFERRED TRUTH: sets alleles, genes, exact, fraction and wrong.
score() {
    read -r _ alleles genes exact fraction wrong _ < <(python3 "$SHARED/tools/score_dgenes.py" "$1" "$SHARED/data/dgenes/$2")
    echo "$1: $alleles alleles, $genes genes, $exact exact, $fraction of their length, $wrong false"
}

# refined SET TRUTH: real sets go through cdr3consensus first.
refined() {
    need_shared
    local cdr3s=$SHARED/data/dgenes/$1.fa.gz
    [[ $1 == sim_* ]] || { cdr3consensus "$cdr3s" >cdr3.tsv && cdr3s=cdr3.tsv; }
    mining_d "$cdr3s" | drefine -q "$cdr3s" >genes.tsv
    score genes.tsv "$2"
}

@test "the pipe finds MINING-D's genes less one, and no more false ones" {
    need_shared
    while read -r set truth; do
        score "$SHARED/data/dgenes/peers/$set.mining_d.fa" "$truth"
        local their_genes=$genes their_wrong=$wrong
        mining_d "$SHARED/data/dgenes/$set.fa.gz" >"$set"
        score "$set" "$truth"
        holds "$genes >= $their_genes - 1 && $wrong <= $their_wrong"
    done <<SETS
sim_igh_1 sim_igh_1.truth.fa
sim_mouse_igh sim_mouse_igh.truth.fa
human_igh_igmd_hc3 germline/human_ighd.fa
human_igh_switched_at germline/human_ighd.fa
human_trb_i186 germline/human_trbd.fa
mouse_igh germline/mouse_c57bl6_ighd.fa
macaque_igh germline/macaque_ighd.fa
SETS
}

@test "drefine on simulated human IGH, beyond its pilot" {
    refined sim_igh_1 sim_igh_1.truth.fa
    holds "$alleles >= 27 && $exact >= 24 && $wrong == 0"
}

@test "drefine finds whole genes, and no wrong base, in sets of 4,000 CDR3s" {
    need_shared
    airrcat --no-header -c sequence "$SHARED/data/dgenes/sim_igh_1.truth.fa" >true.txt
    airrcat -c sequence "$SHARED/data/dgenes/sim_igh_1.fa.gz" | sed -n '1s/.*/junction/; 1,40000p' >all.tsv
    for part in {0..9}; do
        awk -v part="$part" 'NR == 1 || NR % 10 == part' all.tsv >cdr3.tsv
        mining_d cdr3.tsv | drefine -q cdr3.tsv | columns sequence
    done >found.txt
    while read -r gene; do grep -q "$gene" true.txt; done <found.txt
    holds "$(wc -l <found.txt) >= 230 && $(grep -cxFf true.txt found.txt) >= 76"
}

@test "drefine on simulated mouse IGH" {
    refined sim_mouse_igh sim_mouse_igh.truth.fa
    holds "$alleles >= 7 && $exact >= 6 && $wrong == 0"
}

@test "drefine on human IgM and IgD" {
    refined human_igh_igmd_hc3 germline/human_ighd.fa
    # Some genes' last bases are right only because their relatives guide them.
    holds "$genes >= 22 && $exact >= 17 && $fraction >= 0.95 && $wrong == 0"
    # The scorer forgives three bases at an end.
    airrcat --no-header -c sequence "$SHARED/data/dgenes/germline/human_ighd.fa" >true.txt
    holds "$(columns sequence genes.tsv | while read -r gene; do grep -q "$gene" true.txt || echo; done | wc -l) <= 1"
    refined more/human_igh_igmd_hc5 germline/human_ighd.fa
    holds "$genes >= 22 && $wrong == 0"
}

@test "drefine keeps 95% of the genes' length on half as many IgM and IgD CDR3s" {
    need_shared
    for half in 0 1; do
        zcat "$SHARED/data/dgenes/human_igh_igmd_hc3.fa.gz" | awk -v half="$half" 'int((NR - 1) / 2) % 2 == half' |
            cdr3consensus >cdr3.tsv
        mining_d cdr3.tsv | drefine -q cdr3.tsv >genes.tsv
        score genes.tsv germline/human_ighd.fa
        holds "$fraction >= 0.95 && $wrong <= 1"
        grep -q GTATAGTGGGAGC genes.tsv # IGHD1-26, whose start looks like P bases
    done
}

@test "drefine on human switched memory" {
    refined human_igh_switched_at germline/human_ighd.fa
    holds "$genes >= 18 && $wrong == 0"
    refined more/human_igh_switched_iz germline/human_ighd.fa
    holds "$genes >= 18 && $wrong == 0"
}

@test "drefine leaves out bases that could be mutants, in small sets of switched memory" {
    need_shared
    cdr3consensus "$SHARED/data/dgenes/human_igh_switched_at.fa.gz" >all.tsv
    for part in 0 1 2; do
        awk -v part="$part" 'NR == 1 || NR % 6 == part' all.tsv >cdr3.tsv
        mining_d cdr3.tsv | drefine -q cdr3.tsv >genes.tsv
        score genes.tsv germline/human_ighd.fa
        holds "$genes >= 14 && $wrong == 0"
    done
}

@test "drefine finds no gene in real light chains" {
    need_shared
    vdjalign -q "$SHARED/data/cells/human_paired.fasta.gz" | by_name 'v("locus") ~ /IG[KL]/ { print v("junction") }' |
        sed '1i junction' >cdr3.tsv
    same "$(drefine -q --de-novo cdr3.tsv | wc -l)" 1
}

@test "drefine on human TRB" {
    refined human_trb_i186 germline/human_trbd.fa
    holds "$genes == 2 && $wrong == 0"
}

@test "drefine on small mouse and macaque sets beats both peers" {
    refined mouse_igh germline/mouse_c57bl6_ighd.fa
    holds "$genes > 5 && $wrong == 0"
    refined macaque_igh germline/macaque_ighd.fa
    holds "$genes > 10 && $wrong == 0"
}
