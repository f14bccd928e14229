# Real tables of other programs, against their known counts and the AIRR community's readers.
load ../helpers

FORMATS=$SHARED/data/formats

tables() {
    by_name 'v("file") !~ /txz$/ { print v("file"), v("rows"), v("junctions") }' "$FORMATS/expected.tsv"
}

@test "every table has its rows and junctions, IMGT names, and is clean after one pass" {
    need_shared
    while read -r file rows junctions; do
        airrcat "$FORMATS/$file" >out.tsv
        same "$file $(by_name '{ n += v("junction") != "" } END { print NR - 1 " " n }' out.tsv)" \
            "$file $rows $junctions"
        same "$(columns v_call,d_call,j_call out.tsv | tr ',\t' '\n' |
            grep -vE '^$|^(IG[HKL]|TR[ABDG])[VDJ][1-9(][^ ]*$' || true)" ''
        airrcat out.tsv | cmp - out.tsv
    done < <(tables)
}

@test "junctions cut from Adaptive's reads translate to its amino acids" {
    need_shared
    for file in "$FORMATS"/adaptive*; do
        airrcat "$file" | by_name 'v("productive") == "T" { print "", v("junction"), v("junction_aa") }' >given
        { tsv 'j_call junction theirs' && cat given; } | airrcat >both.tsv
        holds "$(wc -l <given) > 10"
        same "$(columns junction_aa both.tsv)" "$(columns theirs both.tsv)"
    done
}

@test "a HighV-QUEST archive, or a table from it, gets the export to use" {
    need_shared
    refuses 1 vquest_airr.tsv airrcat "$FORMATS/imgt_highvquest.txz"
    refuses 1 vquest_airr.tsv airrcat <(tar xOf "$FORMATS/imgt_highvquest.txz" 1_Summary.txt)
}

@test "all tables joined pass airr-tools, and R's airr and Change-O read them" {
    need_shared
    need_program airr-tools
    mapfile -t files < <(tables | cut -f1 | sed "s|^|$FORMATS/|")
    airrcat "${files[@]}" >all.tsv
    rows=$(tables | awk '{ n += $2 } END { print n }')
    airr-tools validate rearrangement -a all.tsv
    same "$(Rscript -e 'cat(nrow(airr::read_rearrangement("all.tsv")))')" "$rows"
    ConvertDb.py fasta -d all.tsv -o all.fasta --if sequence_id --sf junction
    same "$(grep -c '^>' all.fasta)" \
        "$(by_name 'v("sequence_id") != "" && v("junction") != ""' all.tsv | wc -l)"
}
