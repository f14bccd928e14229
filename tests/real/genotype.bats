load ../helpers
load ../genotype

DATA=$SHARED/data/genotype
PGP1=$DATA/pgp1.airr.tsv.gz
TIGGER_SET=$SHARED/data/germline/tigger_human_IGHV.fasta
IMGT=(-g "$SHARED/data/germline/imgt_human_IGHV.fasta" -g "$SHARED/data/germline/imgt_human_IGHD.fasta"
    -g "$SHARED/data/germline/imgt_human_IGHJ.fasta")

# listed NAMES COUNTS FILE: a peer's row per gene as a line per allele, with its count.
listed() {
    by_name "{
        n = split(v(\"$1\"), names, \",\"); split(v(\"$2\"), counts, \",\")
        for (i = 1; i <= n; i++) print v(\"gene\") \"*\" names[i], counts[i] }" "$3" | sort
}

counts_of_carried() {
    by_name 'v("in_genotype") == "T" { print v("allele"), v("count") }' | sort
}

# accuracy MUTATION: sets precision, recall, found, invented and planted, over eight subjects.
# No D or J allele may be wrongly put in or left out.
accuracy() {
    for seed in 1 2 3 4 5 6 7 8; do
        simulate_subject $seed "$1" "${IMGT[@]}"
        score_subject "${IMGT[@]}"
        read -r right wrong lost all < <(dj_agreement truth.tsv genotype.tsv)
        holds "$wrong == 0 && $lost == 0 && $right >= 0.8 * $all"
    done >scores.txt
    read -r precision recall found invented planted < <(summed <scores.txt)
    echo "# mutation $1: precision $precision, recall $recall, $found of $planted novel, $invented invented" >&3
}

@test "novelcall finds TIgGER's one allele in pgp1" {
    need_shared
    same "$(novelcall -q -g "$TIGGER_SET" "$PGP1" | columns allele,sequence)" \
        "$(by_name 'v("novel_imgt") ~ /^[ACGT]/ { print v("polymorphism_call"), v("novel_imgt") }' \
            "$DATA/pgp1.tigger_novel.tsv")"
}

@test "genocall holds every allele on which TIgGER and PIgLET agree" {
    need_shared
    listed alleles counts "$DATA/pgp1.tigger_genotype.tsv" | cut -f 1 >tigger.txt
    columns genotyped_imgt_alleles "$DATA/pgp1.piglet100_unmutated.tsv" | tr ,/ '\n' | sort |
        comm -12 - tigger.txt >agreed.txt
    same "$(wc -l <agreed.txt)" 13
    for reads in all unmutated; do
        same "$(genocall -q -g "$TIGGER_SET" --reads $reads "$PGP1" | counts_of_carried | cut -f 1 |
            comm -13 - agreed.txt)" ''
    done
}

@test "the fraction method equals TIgGER's, with sequences and from calls alone" {
    need_shared
    novelcall -q -g "$TIGGER_SET" "$PGP1" >novel.tsv
    same "$(genocall -q -s V -g "$TIGGER_SET" -g novel.tsv --method fraction "$PGP1" | counts_of_carried)" \
        "$(listed alleles counts "$DATA/pgp1.tigger_genotype.tsv")"
    same "$(genocall -q -s V --method fraction "$DATA/gidoni_I5.calls.tsv.gz" | counts_of_carried)" \
        "$(listed alleles counts "$DATA/gidoni_I5.tigger_genotype_all.tsv")"
}

@test "the Bayesian scores equal TIgGER's wherever those do not underflow" {
    need_shared
    novelcall -q -g "$TIGGER_SET" "$PGP1" >novel.tsv
    genocall -q -s V -g "$TIGGER_SET" -g novel.tsv --method bayes "$PGP1" |
        columns gene,kh,kd,kt,kq,k_diff | sort -u >ours.txt
    columns gene,kh,kd,kt,kq,k_diff "$DATA/pgp1.tigger_bayes.tsv" | sort | join - ours.txt >both.txt
    same "$(awk '{ for (i = 2; i <= 6; i++) if ($i != -1000 && ($i - $(i + 5)) ^ 2 > 1e-6) print $1, i }
        END { print NR }' both.txt)" 9
}

@test "the published rule gives PIgLET's counts and z-scores" {
    need_shared
    ascname -q "$DATA/asc_S1_input.fasta" >asc.tsv
    ascmap -q asc.tsv "$PGP1" | genocall -q -s V -g asc.tsv --published --unmutated-to 384 \
        --thresholds "$DATA/archive_asc_alleles_table.tsv" >genotype.tsv
    same "$(counts_of_carried <genotype.tsv)" "$(listed alleles counts "$DATA/pgp1.piglet100_unmutated.tsv")"
    listed alleles genotype_confidence "$DATA/pgp1.piglet107asc_unmutated.tsv" |
        join - <(columns allele,z_score genotype.tsv | sort) >both.txt
    same "$(awk '($2 - $3) ^ 2 < 1e-6' both.txt | wc -l)" 14
}

@test "every J call of pgp1 is counted once" {
    need_shared
    holds "abs($(genocall -q -s J "$PGP1" | by_name '{ sum += v("count") } END { print sum }') - 17559) < 0.1"
}

@test "a novel allele is found beside an equally used sister, and named after a whole record" {
    need_shared
    for subject in '111 0.05 49.7706' '102 0 45.2992'; do
        read -r seed mutation range <<<"$subject"
        USAGE_RANGE=$range simulate_subject "$seed" "$mutation" "${IMGT[@]}"
        same "$(score_subject "${IMGT[@]}" | cut -d ' ' -f 4-)" '3 0 3'
    done
}

# Each subject gets a false allele without one of the search's steps: in turn, trying a proposal
# without its weakest change, refining it, levelling its sites, dropping a saturated change, and
# the floor on a site's mutability.
@test "at 15% mutation, a hot spot's base does not ride on a true allele" {
    need_shared
    for seed in 9003 9011 9016 9018 9002; do
        simulate_subject $seed 0.15 "${IMGT[@]}"
        same "$seed $(score_subject "${IMGT[@]}" | cut -d ' ' -f 5)" "$seed 0"
    done
}

# At 5% this needs the wider spread of a site that few clones tell of, and at 10% the cap on the
# clones that count towards a misfit.
@test "a subject with rare alleles gets all its novel ones, and no false one" {
    need_shared
    for mutation in 0.05 0.1; do
        simulate_subject 9013 $mutation "${IMGT[@]}"
        read -r both called _ novel false_novel _ < <(score_subject "${IMGT[@]}")
        same "$mutation $both $novel $false_novel" "$mutation $called 3 0"
    done
}

@test "at 15% mutation, five in six of the D and J alleles are still shown" {
    need_shared
    for seed in 9002 9003 9005 9016; do
        simulate_subject $seed 0.15 "${IMGT[@]}"
        genocall -q "${IMGT[@]}" rep.tsv >genotype.tsv
        dj_agreement truth.tsv genotype.tsv
    done | tee scores.txt
    holds "$(awk '{ right += $1; wrong += $2; all += $4 } END { print wrong ? 0 : right / all }' scores.txt) >= 0.83"
}

@test "from unmutated reads: precision and recall of 99%, every novel allele and no other" {
    need_shared
    accuracy 0
    holds "$precision >= 0.99 && $recall >= 0.99 && $found == $planted && $invented == 0"
}

@test "at 5% mutation: precision and recall of 97%, every novel allele and no other" {
    need_shared
    accuracy 0.05
    holds "$precision >= 0.97 && $recall >= 0.97 && $found == $planted && $invented == 0"
}

@test "from the human set, six real macaques get their own IGHV alleles and no human one" {
    need_shared
    vdjalign -q "$SHARED/data/cells/rhesus_10x_contigs.tsv.gz" >rep.tsv
    novelcall -q rep.tsv >novel.tsv
    vdjalign -q -g novel.tsv rep.tsv | genocall -q -s V -g novel.tsv |
        by_name 'v("locus") == "IGH" && v("in_genotype") == "T" { print v("sequence") }' | tr -d . | cut -c 1-270 >ours.txt
    airrcat --no-header -c sequence "$SHARED/data/germline/more/kimdb_rhesus_IGHV.fasta" | cut -c 1-270 >kimdb.txt
    known=$(grep -cxFf kimdb.txt ours.txt)
    holds "$known >= 400 && $known >= 0.85 * $(wc -l <ours.txt)"
    # And to the last base.
    holds "$(columns sequence novel.tsv | tr -d . |
        grep -cxFf <(airrcat --no-header -c sequence "$SHARED/data/germline/more/kimdb_rhesus_IGHV.fasta")) >= 260"
    same "$(genocall -q -s V rep.tsv | by_name 'v("locus") == "IGH" && v("in_genotype") == "T"' | wc -l)" 0
}

@test "a simulated macaque's ten J alleles are found whole from the human set" {
    need_shared
    local kimdb=$SHARED/data/germline/more/kimdb_rhesus_IGH
    macaque() { vdjsim -q -g "${kimdb}V.fasta" -g "${kimdb}D.fasta" -g "${kimdb}J.fasta" -l IGH -n 10000 --subject 9 --errors 0.001 "$@"; }
    airrcat -c sequence <(macaque --seed 1 --genotype truth.tsv) <(macaque --seed 2 --mutation 0.045) |
        vdjalign -q | novelcall -q | columns sequence >found.txt
    same "$(by_name 'v("segment") == "J" && v("in_genotype") == "T" { print v("sequence") }' truth.tsv |
        sort -u | grep -cxFf found.txt)" 10
}

@test "a real chimeric run gives no crossover as an allele" {
    need_shared
    same "$(vdjalign -q "${IMGT[@]}" "$SHARED/data/raw/nfcore/merged.tsv.gz" | novelcall -q "${IMGT[@]}" | columns allele)" \
        'IGHV3-49*03_G301A'
    # IGHV4-39*07 is a mosaic of *01 and other genes of its family.
    vdjalign -q "$SHARED/data/raw/nfcore/merged.tsv.gz" >rep.tsv
    novelcall -q rep.tsv >novel.tsv
    same "$(genocall -q -g novel.tsv rep.tsv | counts_of_carried | cut -f 1 | grep IGHV4-39)" 'IGHV4-39*01'
}

@test "from its raw pairs, that run gives no crossover, primer base or stump as an allele" {
    need_shared
    for reads in "$SHARED"/data/raw/nfcore/*_R1.fastq.gz; do
        pairmerge -q "$reads" "${reads/_R1/_R2}" --index "${reads/_R1/_I1}" | readtrim -q | umiconsensus -q |
            vdjalign -q "${IMGT[@]}" >"$(basename "$reads").tsv"
    done
    airrcat ./*.gz.tsv >rep.tsv
    novelcall -q "${IMGT[@]}" rep.tsv >novel.tsv
    same "$(columns allele novel.tsv)" 'IGHV3-49*03_G301A'
    # The set's other IGHV4-34 alleles are mosaics, and the naive cells have none of them.
    same "$(genocall -q "${IMGT[@]}" -g novel.tsv rep.tsv | counts_of_carried | cut -f 1 | grep IGHV4-34)" 'IGHV4-34*01'
    # The built-in set lacks one more of this person's alleles.
    same "$(vdjalign -q rep.tsv | novelcall -q | columns allele | xargs)" 'IGHV3-49*03_G301A IGHV3-64*05_G265C'
}

@test "another simulator's mutated person has no novel allele" {
    need_shared
    set=(-g "$DATA/airrship/germline.fasta.gz")
    same "$(vdjalign -q "${set[@]}" "$DATA/airrship/mutated.tsv.gz" | novelcall -q "${set[@]}" | columns allele)" ''
}

@test "a common allele or gene that the set has lost comes back to the last base nine times in ten" {
    need_shared
    removal_trials "$SHARED/data/cells/human_paired.fasta.gz" 100 >trials.txt
    holds "$(grep -c ' 1$' trials.txt) >= 0.9 * $(wc -l <trials.txt) && $(wc -l <trials.txt) >= 80"
    # With the whole set, hot spots of these memory cells add no allele.
    holds "$(columns allele novel.tsv | wc -l) <= 9"
    # Nor is a lost allele often split in two, or its clones with a lost codon taken for a shorter gene's.
    airrcat ./trial-*.novel | columns allele >all.txt
    holds "$(grep -cvxFf <(columns allele novel.tsv) all.txt) <= 1.2 * $(wc -l <trials.txt)"
    same "$(grep -c IGHV3-69-1 all.txt)" 0
}
