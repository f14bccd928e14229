# The files in stored/shm and stored/asc were written by the first release, from vdjsim's reads and
# the built-in alleles, with the answers that it gave. Never write them anew.
load helpers

SHM=$SOURCE/tests/stored/shm
ASC=$SOURCE/tests/stored/asc

@test "stored models of every kind predict as they did" {
    for kind in s5f loglinear deepshm weighted; do
        cut -f 1,2 "$SHM/$kind.predicted.tsv" | shmpredict -m "$SHM/$kind.model.gz" |
            agrees "$SHM/$kind.predicted.tsv"
    done
}

@test "stored networks are explained as they were" {
    for kind in deepshm weighted; do
        cut -f 1,2 "$SHM/$kind.explained.tsv" | shmexplain -m "$SHM/$kind.model.gz" |
            agrees "$SHM/$kind.explained.tsv"
    done
}

@test "stored site tables merge as they did" {
    mutsites "$SHM/sites.tsv.gz" "$SHM/sites.tsv.gz" | cmp - <(zcat "$SHM/sites.twice.tsv.gz")
}

@test "a stored ASC table translates, serves as a germline set and is extended as it was" {
    zcat "$ASC/table.tsv.gz" >table.tsv
    same "$(cut -f 1 table.tsv | ascmap table.tsv | columns allele)" "$(columns asc_allele table.tsv)"
    same "$(germset -q table.tsv | columns allele,asc_allele,sequence | sort)" \
        "$(columns allele,asc_allele,sequence table.tsv | sort)"
    germset -q --built-in | awk 'NR == FNR { wanted[$1]; next } $1 in wanted' "$ASC/extended.tsv" - |
        ascname --extend table.tsv | cut -f 1,2 | cmp - "$ASC/extended.tsv"
}
