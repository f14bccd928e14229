# Shared by the tests of genocall and novelcall.

# germline_of ALLELE: its gapped sequence in the built-in set.
germline_of() {
    germset -q --built-in | by_name "v(\"allele\") == \"$1\" { print v(\"sequence\") }"
}

# set_without TEXT: the built-in IG alleles whose names do not start with it.
set_without() {
    germset -q --built-in -l IGH,IGK,IGL | awk -v text="$1" 'index($1, text) != 1'
}

# with_bases SEQUENCE COLUMN=BASE...
with_bases() {
    local sequence=$1 change
    for change in "${@:2}"; do
        sequence=${sequence:0:${change%=*}-1}${change#*=}${sequence:${change%=*}}
    done
    echo "$sequence"
}

reads_header() {
    tsv 'v_call j_call junction sequence_alignment'
}

# reads_of CALL SEQUENCE COUNT [SEED]: unrelated reads, with random J genes and junctions.
reads_of() {
    awk -v OFS='\t' -v call="$1" -v sequence="$2" -v count="$3" -v seed="${4:-1}" 'BEGIN {
        srand(seed)
        for (i = 0; i < count; i++) {
            junction = "TGT"
            for (n = 3 * (10 + int(10 * rand())); n > 0; n--)
                junction = junction substr("ACGT", 1 + int(4 * rand()), 1)
            print call, "IGHJ" (1 + int(6 * rand())) "*01", junction "TGG", sequence
        }
    }'
}

# mutated_reads ALLELE COUNT SEED [SEQUENCE]: with 5% of bases mutated, and half of them trimmed by up to 8.
mutated_reads() {
    awk -v OFS='\t' -v call="$1" -v gene="${4:-$(germline_of "$1")}" -v count="$2" -v seed="$3" 'BEGIN {
        for (srand(seed); count--;) {
            read = ""
            kept = length(gene) - (rand() < 0.5) * (1 + int(8 * rand()))
            for (i = 1; i <= length(gene); i++) {
                base = substr(gene, i, 1)
                read = read (base != "." && (i > kept || rand() < 0.067) ? substr("ACGT", 1 + int(4 * rand()), 1) : base)
            }
            print call, "clone" seed "_" count, read
        }
    }'
}

# copies COUNT: the first line of stdin, so many times, as one clone's reads.
copies() {
    awk -v count="$1" 'NR == 1 { while (count--) print }'
}

# carried GENOTYPE: the distinct V sequences that it holds.
carried() {
    by_name 'v("segment") == "V" && v("in_genotype") == "T" { print v("sequence") }' "$1" | sort -u
}

# agreement TRUTH GENOTYPE: the numbers of V sequences in both, in the genotype and in the truth.
agreement() {
    echo "$(comm -12 <(carried "$1") <(carried "$2") | wc -l) $(carried "$2" | wc -l) $(carried "$1" | wc -l)"
}

# dj_agreement TRUTH GENOTYPE: the numbers of D and J sequences that are rightly put in, wrongly put
# in, carried but neither put in nor left undecided, and carried.
dj_agreement() {
    dj_sequences T "$1" >carried.txt
    echo "$(dj_sequences T "$2" | comm -12 - carried.txt | wc -l)" \
        "$(dj_sequences T "$2" | comm -23 - carried.txt | wc -l)" \
        "$(dj_sequences 'T?' "$2" | comm -13 - carried.txt | wc -l) $(wc -l <carried.txt)"
}

# dj_sequences VERDICT GENOTYPE: those whose in_genotype matches the pattern.
dj_sequences() {
    by_name "v(\"segment\") != \"V\" && v(\"in_genotype\") ~ /^$1\$/ { print v(\"sequence\") }" "$2" | sort -u
}

# novel_agreement TRUTH NOVEL: the numbers of novel alleles found, invented and planted.
novel_agreement() {
    by_name 'v("novel") == "T" { print v("sequence") }' "$1" | sort >planted.txt
    columns sequence "$2" | sort >found.txt
    echo "$(comm -12 planted.txt found.txt | wc -l) $(comm -13 planted.txt found.txt | wc -l) $(wc -l <planted.txt)"
}

# simulate_subject SEED MUTATION GERMLINE-OPTION...: truth.tsv, and rep.tsv annotated from its reads.
# USAGE_RANGE is for each copy of a gene, so the alleles span up to twice that.
simulate_subject() {
    vdjsim -q "${@:3}" -n 20000 --seed "$1" --mutation "$2" --errors 0.001 --novel 3 \
        --usage-range "${USAGE_RANGE:-100}" \
        --clone-size "$(awk "BEGIN { print $2 ? 2 : 1 }")" --genotype truth.tsv -f fasta |
        vdjalign -q "${@:3}" >rep.tsv
}

# score_subject GERMLINE-OPTION...: agreement and novel_agreement for it, on one line.
score_subject() {
    novelcall -q "$@" rep.tsv >novel.tsv
    genocall -q "$@" -g novel.tsv rep.tsv >genotype.tsv
    echo "$(agreement truth.tsv genotype.tsv) $(novel_agreement truth.tsv novel.tsv)"
}

# summed: precision, recall, and novel alleles found, invented and planted, over those lines.
summed() {
    awk '{ for (i = 1; i <= 6; i++) sum[i] += $i }
        END { printf "%.4f %.4f %d %d %d\n", sum[1] / sum[2], sum[1] / sum[3], sum[4], sum[5], sum[6] }'
}

# removal_sets GENOTYPE LEAST [BELOW]: for each carried V sequence with so many clones, one trial
# without it and one without its gene, where every record with the same sequence goes too. Trials of
# different families share a germline set. Writes trial-N.set, and the sequences due in trial-N.due.
removal_sets() {
    germset -q --built-in -l IGH,IGK,IGL >whole.tsv
    airrcat --no-header -c segment,in_genotype,clones,allele,sequence "$1" |
        awk -F '\t' -v least="$2" -v below="${3:-1e9}" '
        NR == FNR {
            if ($1 $2 != "VT" || $4 ~ /_|\*x/ || $3 < least || $3 >= below || seen[$5]++) next
            match($4, /^IG.V[0-9]+/)
            round = ++in_family[substr($4, 1, RLENGTH)]
            rounds = round > rounds ? round : rounds
            without[2 * round - 1, $4] = without[2 * round, substr($4, 1, index($4, "*"))] = 1
            print $4 "\tallele\t" $5 >("trial-" 2 * round - 1 ".due")
            print $4 "\tgene\t" $5 >("trial-" 2 * round ".due")
            next
        }
        FNR == 1 { for (i = 1; i <= NF; i++) if ($i == "sequence") column = i }
        { line[++lines] = $0; name[lines] = $1; bases[lines] = $column }
        END {
            for (trial = 1; trial <= 2 * rounds; trial++) {
                for (i = 2; i <= lines; i++)
                    if ((trial, name[i]) in without || (trial, substr(name[i], 1, index(name[i], "*"))) in without)
                        gone[trial, bases[i]] = 1
                for (i = 1; i <= lines; i++)
                    if (!((trial, bases[i]) in gone)) print line[i] >("trial-" trial ".set")
            }
        }' - whole.tsv
}

# removal_trials READS LEAST [BELOW]: a line for each of those trials, which ends in 1 if novelcall
# gives the sequence back to the last base, and else in 0. All that it finds is in trial-N.novel.
removal_trials() {
    local set
    rm -f trial-*
    vdjalign -q "$1" | novelcall -q >novel.tsv
    vdjalign -q -g novel.tsv "$1" | genocall -q -s V -g novel.tsv | removal_sets - "${@:2}"
    for set in trial-*.set; do
        vdjalign -q -g "$set" "$1" | novelcall -q -g "$set" >"${set%.set}.novel"
        airrcat --no-header -c sequence "${set%.set}.novel" | tr -d . >found.txt
        tr -d . <"${set%.set}.due" | awk 'FILENAME != "-" { found[$1]; next } { print $1, $2, $3 in found }' found.txt -
    done
}
