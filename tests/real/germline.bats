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
    for file in "$GERMLINE"/{imgt,ogrdb}_*V.fasta* "$GERMLINE"/more/{imgt_mouse_IG,imgt_human_TRD,ogrdb}*V.fasta; do
        renumber "$file"
        holds "$same_gaps >= 0.98 * $alleles && $same_anchor >= 0.995 * $alleles"
    done
}

@test "numbering gives rhesus genes IMGT's CDR2" {
    need_shared
    for file in "$GERMLINE"/more/imgt_rhesus_IG?V.fasta; do
        renumber "$file"
        holds "$same_gaps == $alleles"
    done
}

@test "numbering finds the anchors of genes far from the built-in ones" {
    need_shared
    for file in "$GERMLINE"/macaque_IGH{V,_partis}.fasta "$ANNOTATION"/imgt_mouse_TRBV.fasta; do
        renumber "$file"
        holds "$same_gaps >= 0.7 * $alleles && $same_anchor == $alleles"
    done
}

@test "mouse TRAV, to which IMGT adds two columns, keeps IMGT's CDRs" {
    need_shared
    file=$GERMLINE/more/imgt_mouse_TRAV.fasta
    # cdrs SHIFT: the name, CDR1 and CDR2 of each functional gene that has both.
    cdrs() {
        awk -v shift="$1" '{ text = toupper(substr($2, 79 + shift, 36) " " substr($2, 166 + shift, 30)) }
            substr($2, 76, 1) != "." { gsub(/\./, "", text); print $1, text }' | sort -u
    }
    awk -F '|' '/>/ { if (keep = $4 ~ /^.?F/) printf "\n%s ", $2; next } keep { printf "%s", $0 }' "$file" |
        grep . | cdrs 3 >imgt
    germset -q --functionality F "$file" | columns allele,sequence | cdrs 0 >ours
    holds "$(wc -l <imgt) > 250"
    same "$(join ours imgt | awk '$2 != $4 || $3 != $5')" ''
}

@test "ungapped human and rhesus sets get Cys 104, and keep their bases and frame" {
    need_shared
    for file in "$GERMLINE"/more/{airrc,kimdb}*V.fasta; do
        same "$(germset -q "$file" | columns sequence | tr -d . | wc -c)" "$(($(grep -v '>' "$file" | tr -d '\n' | wc -c) + $(grep -c '>' "$file")))"
        germset -q "$file" | columns sequence | awk '{ cys += substr($0, 310, 3) ~ /TG[CT]/; gsub(/\.\.\./, ""); shifted += /\./ }
            END { exit shifted || cys < 0.97 * NR }'
    done
}

# IgBLAST's file ends the CDR3 of TRDJ3 at the first Phe of QMFFGTG, which is not the motif's. The
# mouse's TRAJ41 is an ORF without the motif, and we read it in the frame that splices.
@test "J anchors of the further sets are IgBLAST's, but for two" {
    need_shared
    for species in human mouse; do
        germset -q -f aux "$GERMLINE"/more/imgt_"$species"_*J.fasta |
            awk 'NR == FNR { theirs[$1] = $4; next } $1 in theirs && $4 != theirs[$1] { print $1 }' \
                "$ANNOTATION/${species}_gl.aux" -
    done >differ
    same "$(xargs <differ)" 'TRDJ3*01 TRAJ41*01'
}

@test "each set is filled from its own species" {
    need_shared
    for file in "$GERMLINE"/{,more/}*{human,mouse,rhesus}*IG?V.fasta*; do
        [ -e "$file" ] || continue
        [[ $file == *mouse* ]] && species=mouse || species=human
        same "$file $(germset -g "$file" 2>&1 >/dev/null | grep -o 'built-in [a-z]* set')" "$file built-in $species set"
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
    germset -q "$GERMLINE"/{,more/}imgt_human_*[VDJ].fasta >imgt.tsv
    germset -q --built-in | by_name 'BEGIN { while ((getline < "imgt.tsv") > 0) imgt[$1] = $NF }
        v("allele") ~ /\*/ {
            ours = v("sequence"); theirs = imgt[v("allele")]; named++
            if (v("segment") == "V") {
                start = match(ours, /[^.]/)
                if (match(theirs, /[^.]/) > start) start = RSTART
                ours = substr(ours, start); theirs = substr(theirs, start)
            }
            if (theirs == "" || !(index(ours, theirs) || index(theirs, ours))) { print v("allele"); wrong++ }
        } END { exit wrong || named < 880 }'
}

@test "every set loads with each of its names" {
    need_shared
    for file in "$GERMLINE"/*.fasta* "$GERMLINE"/more/*[VDJ].fasta "$ANNOTATION"/*.fasta*; do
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

@test "GermlineSet JSON is valid under the AIRR schema" {
    schema=/usr/lib/R/site-library/airr/extdata/airr-schema.yaml
    [ -e $schema ] || skip 'r-cran-airr is not installed'
    germset -q -g human -s VDJC -f json | /usr/bin/python3 -c '
import json, sys, yaml
schema = yaml.load(open(sys.argv[1]), yaml.CSafeLoader)
TYPES = dict(string=str, integer=int, number=(int, float), boolean=bool, array=list)
def check(record, kind):
    assert set(schema[kind].get("required", [])) <= set(record), kind
    for name, value in record.items():
        field = schema[kind]["properties"][name]
        assert isinstance(value, TYPES.get(field.get("type"), dict)), name
        assert value in field.get("enum", [value]), name
sets = json.load(sys.stdin)["GermlineSet"]
assert len(sets) == 7
for one in sets:
    check(one, "GermlineSet")
    check(one["species"], "Ontology")
    for allele in one["allele_descriptions"]:
        check(allele, "AlleleDescription")' $schema
}
