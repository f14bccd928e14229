# shellcheck disable=SC2016 # awk programs
load ../helpers

GERMLINE=$SHARED/data/germline
ANNOTATION=$SHARED/data/annotation/germline

# renumber FILE: sets alleles, same_gaps and same_anchor for its V alleles that are not ORF or P.
renumber() {
    germset -q -s V --functionality F "$1" >given.tsv
    germset -q -f ungapped given.tsv | germset -q - >found.tsv
    alleles=$(columns allele given.tsv | wc -l)
    same_gaps=$(columns allele,sequence found.tsv | grep -cFxf <(columns allele,sequence given.tsv))
    same_anchor=$(columns allele,anchor found.tsv | grep -cFxf <(columns allele,anchor given.tsv))
    echo "${1##*/}: of $alleles alleles, $same_gaps have the same gaps and $same_anchor the same anchor"
}

@test "numbering gives IMGT's gaps to human and mouse genes" {
    need_shared
    for file in "$GERMLINE"/{imgt,ogrdb}_*V.fasta* "$ANNOTATION"/imgt_mouse_IG[KL]V.fasta; do
        renumber "$file"
        holds "$same_gaps >= 0.98 * $alleles && $same_anchor >= 0.995 * $alleles"
    done
}

@test "numbering finds the anchors of genes far from the built-in ones" {
    need_shared
    for file in "$GERMLINE"/macaque_IGH{V,_partis}.fasta "$ANNOTATION"/imgt_mouse_TRBV.fasta; do
        renumber "$file"
        holds "$same_gaps >= 0.7 * $alleles && $same_anchor == $alleles"
    done
}

@test "J frames and anchors are those of IgBLAST's auxiliary files" {
    need_shared
    for species in human:118 mouse:42; do
        germset -q -f aux {"$GERMLINE","$ANNOTATION"}/imgt_"${species%:*}"_*J.fasta >ours
        same "$(awk 'NR == FNR { $1 = $1; theirs[$1] = $0; next }
            $1 in theirs { $1 = $1; shared++; equal += $0 == theirs[$1] }
            END { print shared, equal }' "$ANNOTATION/${species%:*}_gl.aux" ours)" \
            "${species#*:} ${species#*:}"
    done
}

@test "each built-in name is IMGT's for that sequence, with IMGT's gaps" {
    need_shared
    germset -q "$GERMLINE"/imgt_human_*.fasta >imgt.tsv
    germset -q --built-in | by_name 'BEGIN { while ((getline < "imgt.tsv") > 0) imgt[$1] = $NF }
        v("allele") ~ /\*/ {
            ours = v("sequence"); theirs = imgt[v("allele")]; named++
            if (v("segment") == "V") {
                start = match(ours, /[^.]/)
                if (match(theirs, /[^.]/) > start) start = RSTART
                ours = substr(ours, start); theirs = substr(theirs, start)
            }
            if (theirs == "" || !(index(ours, theirs) || index(theirs, ours))) { print v("allele"); wrong++ }
        } END { exit wrong || named < 800 }'
}

@test "every set loads with each of its names" {
    need_shared
    for file in "$GERMLINE"/*.fasta* "$ANNOTATION"/*.fasta*; do
        same "$file $(germset -q "$file" | columns allele | wc -l)" \
            "$file $(gzip -dcf "$file" | grep '>' | cut -d '|' -f 2 | sort -u | wc -l)"
    done
    same "$(germset -q "$GERMLINE"/*.json.gz | columns segment | sort | uniq -c | xargs)" '28 D 7 J 174 V'
}

@test "vdjsim writes valid AIRR from another species' set" {
    need_shared
    need_program airr-tools
    germset -q "$ANNOTATION"/imgt_mouse_IGH* >mouse.tsv
    vdjsim -g mouse.tsv -n 200 --mutation 0.05 --indels 0.2 --reversed 0.5 >reads.tsv
    airr-tools validate rearrangement -a reads.tsv
}
