# The study's Makefile, on a small cohort that is run once and copied into each test.
# shellcheck disable=SC2016 # awk programs and stand-ins expand their own variables
load helpers
load study

setup_file() {
    mkdir "$BATS_FILE_TMPDIR/first" && cd "$BATS_FILE_TMPDIR/first" || return
    make_cohort
    igsieve-study -j 4 >said 2>&1 || { cat said && false; }
}

setup() {
    set -o pipefail
    FIRST=$BATS_FILE_TMPDIR/first
    cp -a "$FIRST" "$BATS_TEST_TMPDIR/copy"
    cd "$BATS_TEST_TMPDIR/copy" || return
}

# The steps for reads and subjects that make would run, with their numbers.
would_redo() {
    study -n "$@" | sed -nE 's,^study-step (--long )?results/(work|rearrangements)/[^ ]* [^ ]*/steps/([^ ]*).*,\3,p' |
        sort | uniq -c | awk '{ printf "%s%s:%s", (NR > 1 ? " " : ""), $2, $1 }'
}

@test "it ends at the book, and a second run has nothing to do" {
    grep -q 'results/book.html' said
    grep -q '</html>' results/book.html
    for figure in genotypes haplotypes V_usage D_usage mutability group_selection_densities diversity \
        CDR3_length largest_clones lineage_trees mutation_frequency branch_selection \
        selection_along_gene; do
        run ! grep -q 'No data' "results/figures/$figure.svg"
        [ -s "results/figures/$figure.svg" ]
    done
    study -q results/book.html
    grep -q $'^SHMTRAIN\t--kind s5f$' results/tables/provenance.tsv
    grep -q 'built-in human' results/tables/provenance.tsv
}

@test "a subject's novel allele is found, and is never counted as mutations" {
    novel=$(by_name 'v("novel") == "T" { print v("allele") }' truth.tsv)
    same "$(columns subject,allele results/tables/novel_alleles.tsv)" "A	$novel"
    mutcount results/rearrangements/A.tsv.gz | by_name 'v("sample") == "early" {
        carriers += index(v("v_call"), "'"$novel"'") == 1
        mutated += v("mu_count_cdr_r") + v("mu_count_cdr_s") + v("mu_count_fwr_r") + v("mu_count_fwr_s") > 0
    } END { print carriers, mutated }' >counts
    read -r carriers mutated <counts
    holds "$carriers >= 10 && $mutated == 0"
    same "$(by_name 'v("sample") == "early" { print v("mutation_frequency"), v("unmutated") }' results/tables/quality.tsv)" '0	1'
    same "$(by_name 'v("subject") == "A" { print v("novel_alleles") }' results/tables/germline_fit.tsv)" 1
    for set in results/germlines/A.{fasta,json}; do
        germset -q "$set" >own.tsv
        columns allele own.tsv | grep -qxF "$novel"
        same "$(columns segment own.tsv | sort -u | grep -v C | xargs)" 'D J V'
        holds "$(columns segment own.tsv | grep -c V) < 90"
    done
}

@test "every read is accounted for" {
    same "$(columns sample,reads results/tables/samples.tsv | grep -v touch)" \
        "$(tsv 'early 1603' 'late 300' 'few 5' 'none 0')"
    ledger=results/tables/read_accounting.tsv
    by_name 'v("step") != "input" && v("remaining") != left - v("lost") { exit 1 } { left = v("remaining") }' "$ledger"
    lost() { by_name '$2 ~ /'"$1"'/ && v("step") == "'"$2"'" { n += v("lost") } END { print n }' "$ledger"; }
    same "$(lost early annotate)" 3
    zcat results/rearrangements/A.tsv.gz >a.tsv
    same "$(lost early usage)" "$(by_name 'v("sample") == "early" && v("productive") == "F"' a.tsv | wc -l)"
    zcat results/rearrangements/_script* >b.tsv
    holds "$(lost touch clones) > 0"
    same "$(lost touch clones)" "$(by_name 'v("clone_id") == ""' b.tsv | wc -l)"
    same "$(by_name 'v("reason") ~ /T cell/ { print v("lost") }' "$ledger")" \
        "$(by_name 'v("locus") == "TRB" && v("clone_id") != "" && v("productive") == "T"' b.tsv | wc -l)"
}

@test "selection is what the filters give when no column is dropped between them" {
    estimates=sample,region,sequences,pooled_sigma,pooled_ci_lower,pooled_ci_upper
    cloneconsensus -q -b sample results/rearrangements/A.tsv.gz | awk -F '\t' '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == "productive") at = i } $at != "F"' |
        mutcount -q | selpdf -q | pdfconv -q -b sample | grep -v ^early >direct.tsv
    same "$(columns "$estimates" results/tables/selection.tsv | grep ^late)" "$(columns "$estimates" direct.tsv)"
}

@test "loci stay apart, and T cells have no selection" {
    same "$(by_name 'v("sample") ~ /touch/ { print v("locus") }' results/tables/selection.tsv | uniq | xargs)" 'IGH IGK IGL'
    same "$(cd results/models && echo *)" 'IGH.model IGK.model IGL.model'
    same "$(columns factor,locus,group1,group2 results/tables/selection_tests.tsv | sort -u)" \
        "$(tsv 'Time IGH after before')"
}

@test "small and empty samples are reported, and the rest goes on" {
    columns subject,step results/tables/too_small.tsv >steps
    for step in 'C	genotype' 'C	novel alleles' 'C	haplotype' 'C	IGH D genes' 'D	input of none'; do
        grep -qx "$step" steps
    done
    grep -q 'too small: C: genotype: too few reads' said
    same "$(grep -c '^too small: .*: haplotype: .* more like it' said) $(grep -c ': haplotype: ' said)" '1 1'
    run ! grep -q '^A	\(genotype\|haplotype\)$' steps
    same "$(zcat results/rearrangements/C.tsv.gz | wc -l)" 6
}

@test "names stay text" {
    same "$(columns subject,sample,reads results/tables/samples.tsv | grep touch)" "$ODD_SUBJECT	$ODD_SAMPLE	400"
    columns subject results/tables/genotypes.tsv | grep -F -- "$ODD_SUBJECT" >/dev/null
    run ! grep -q "<script>O" results/book.html results/figures/*
    cp samples.csv 'my $(shell touch ran) sheet.csv'
    study 'SHEET=my $(shell touch ran) sheet.csv' >/dev/null
    same "$(find . -name ran)" ''
}

@test "a change of the sheet redoes only what depends on it" {
    { head -n 1 "$FIRST/samples.csv" && tail -n +2 "$FIRST/samples.csv" | tac; } >samples.csv
    study -q results/book.html
    sed -i 's/late,A,after/late,A,later/' samples.csv
    same "$(would_redo)" "accounting:1 selection-in-groups:1"
    cp few.fq other.fq && sed -i 's/^few.fq/other.fq/' samples.csv
    same "$(would_redo | grep -oE '\b(annotate|clones|genotype):[0-9]+' | head -n 3 | xargs)" \
        'annotate:1 clones:1 genotype:1'
}

@test "what is taken off the sheet leaves the results and the book, as if it had never been there" {
    touch results/figures/{genotypes.pdf,mine.pdf} results/rearrangements/mine.tsv.gz
    sed -i '/,C,/d' samples.csv
    same "$(would_redo)" ''
    cp few.fq other.fq && printf '%s\n' few.fq,few,C, other.fq,second,C, >>samples.csv
    study results/work/subjects/C/read_accounting.tsv
    printf 'file,sample,subject\nfew.fq,few,C\n' >samples.csv
    study >/dev/null
    rm results/figures/mine.pdf results/rearrangements/mine.tsv.gz
    study OUT=fresh >/dev/null
    same_results results fresh
}

@test "a cohort too large for a figure gets a part of it, and a title that says so" {
    # enlarge TABLE COLUMN: its first row, under 2,001 names.
    enlarge() {
        awk -F '\t' -v OFS='\t' -v column="$2" 'NR == 1 { print }
            NR == 2 { for (i = 1; i <= 2001; i++) { $column = "s" i; print } }' \
            "$FIRST/results/tables/$1.tsv" >"results/tables/$1.tsv"
    }
    for table in genotypes haplotypes d_genes selection; do enlarge "$table" 1; done
    enlarge usage 3 && enlarge selection_by_group 2
    seq 4001 | sed 's/^/TRB\t/' >>results/work/dendrogram.tsv
    figures=(results/figures/{genotypes,allele_frequencies,haplotypes,D_gene_positions,V_usage}.svg
        results/figures/{,group_}selection_{intervals,densities}.svg)
    rm results/figures/allele_clusters.svg
    study -o results/tables/genotypes.tsv results/figures/allele_clusters.svg
    grep -q 'Without TRB' results/figures/allele_clusters.svg
    study "${figures[@]}"
    same "$(grep -L -E 'The first (4|12|200) of 2001' "${figures[@]}")" ''
    run ! grep -q 'The first' "$FIRST"/results/figures/*
}

@test "of more D genes than can be pooled, the commonest are" {
    stand_in dmerge 'cat >pooled.tsv && head -n 2 pooled.tsv | "$real" "$@"'
    awk 'BEGIN { print "subject\tsequence\nA\tTTTTTTTTTTTTTT\nB\tTTTTTTTTTTTTTT"
        for (i = 0; i < 5001; i++) {
            printf "A\tAAAAAAA"
            for (j = 0; j < 7; j++) printf "%s", substr("ACGT", int(i / 4 ^ j) % 4 + 1, 1)
            print ""
        } }' >results/tables/d_genes.tsv
    study results/tables/d_genes_pooled.tsv
    same "$(columns sequence pooled.tsv | sort -u | wc -l) $(grep -c TTTTTTTTTTTTTT pooled.tsv)" '5000 2'
}

@test "a sample with under a tenth of the median does not set the depth of diversity" {
    { tsv 'subject sample locus clone_id count' && for size in 2000 2000 2000 2000 150; do
        seq -f "A	s$((++n))	IGH	%g	$((size / 50))" 50
    done; } >results/work/subjects/A/clone_sizes.tsv
    sed -i '2,$d' results/work/subjects/_script*/clone_sizes.tsv
    study results/tables/diversity.tsv
    same "$(by_name 'v("d") != "" { print v("depth") }' results/tables/diversity.tsv | sort -u)" 2000
    grep -q 'diversity of s5' results/work/reports/tables/diversity.tsv
}

@test "a sample that loses most of its reads is warned of" {
    tsv 'x annotate ~ 40' 'x annotate junk 60' 'x consensus ~ 40' 'x usage ~ 40' 'x selection ~ 40' |
        scratch=. awk -f "$SOURCE/study/awk/table.awk" -f "$SOURCE/study/awk/ledger.awk" -v summary=totals >ledger
    grep -q 'reads_lost.*x loses 60 of 100 reads' report
}

@test "the table of small samples waits for usage" {
    study -n -W results/work/subjects/C/usage.tsv results/tables/too_small.tsv >planned
    grep -q '^study-step results/tables/too_small.tsv' planned
}

@test "a change of an option, or of a file that it names, redoes only what depends on it" {
    same "$(would_redo THREADS=1 SLURM=yes)" ''
    same "$(would_redo 'SELPDF=--test local')" \
        'accounting:4 selection:4 selection-by-branch:4 selection-in-groups:4'
    mutations=results/work/subjects/C/selection.tsv
    cp results/models/IGH.model own.model
    study 'MUTCOUNT=-m own.model' "$mutations"
    touch own.model && study -q 'MUTCOUNT=-m own.model' "$mutations"
    cp results/models/IGK.model own.model
    run -1 study -q 'MUTCOUNT=-m own.model' "$mutations"
}

@test "a germline set of light chains alone serves, and a change to it redoes the reads" {
    germset -q --built-in -l IGK -f fasta | sed 's/^>IGKV/>IGKVx/' >'other species.fasta'
    vdjsim -q -g 'other species.fasta' -n 300 --mutation 0.03 -f fasta -o kappa.fasta
    printf 'file\tsample\tsubject\nkappa.fasta\tk\tK\n' >samples.csv
    echo 'GERMLINE = other species.fasta' >>study.conf
    made=(results/tables/{mutability,provenance}.tsv)
    study "${made[@]}"
    same "$(by_name 'v("segment") == "V" { print substr(v("allele"), 1, 5) }' results/tables/genotypes.tsv | sort -u)" IGKVx
    same "$(cd results/models && echo *)" IGK.model
    grep -q "$(sha256sum <'other species.fasta' | cut -c 1-64)" results/tables/provenance.tsv
    touch 'other species.fasta' && study -q "${made[@]}"
    sed -i 1,2d 'other species.fasta'
    [[ $(would_redo "${made[@]}") == *annotate:1* ]]
}

@test "one job at a time, in shards, killed and run again, gives the same results" {
    rm -r results
    last=results/work/subjects/A/read_accounting.tsv
    stand_in mutcount '"$real" "$@" || exit
        [[ $STUDY_TARGET == */A.tsv.gz ]] || exit 0
        truncate -s 1000 "${@: -1}" && touch killed && kill -KILL 0'
    # In a process group of its own, which the stand-in kills.
    set -m
    study -j 1 SHARD_BYTES=60000 "$last" >/dev/null 2>&1 3>&- &
    set +m
    wait "$!" || true
    [ -e killed ]
    [ ! -e results/rearrangements/A.tsv.gz ]
    [ -e results/work/parts/A.early.3/reassigned.tsv ]
    finished=$(find results/work/parts -name '*.tsv' -printf '%p %T@\n' | sort)
    rm bin/mutcount
    study -j 1 SHARD_BYTES=60000 "$last"
    same "$(comm -23 <(echo "$finished") <(find results/work/parts -printf '%p %T@\n' | sort))" ''
    diff -r -q -x names -x report.tsv {.,"$FIRST"}/results/work/subjects/A
    cmp {.,"$FIRST"}/results/rearrangements/A.tsv.gz
}

@test "a failure in a pipe, a crash and a broken file each fail the run and leave no target" {
    fails_at() {
        rm -f "results/$1"
        run -2 study "results/$1"
        [[ $output == *"$2"* && ! -e results/$1 ]]
        rm -rf bin
    }
    stand_in mutcount '"$real" "$@"; echo late fault >&2; exit 1'
    fails_at work/subjects/C/selection.tsv 'late fault'
    stand_in mutsites '"$real" "$@"; exit 1'
    fails_at work/subjects/C/sites.tsv 'status 1'
    # Even where the sample is also too small.
    stand_in haplocall '"$real" "$@"; kill -KILL $$'
    fails_at work/subjects/C/haplotypes.tsv 'status 137'
    head -c 5000 "$FIRST/late.fq.gz" >late.fq.gz
    fails_at rearrangements/A.tsv.gz late.fq.gz
    cp samples.csv few.fq
    refuses 2 'few.fq holds no reads' study
}

@test "a clone that two samples of a group share counts once in it" {
    cp late.fq.gz again.fq.gz
    printf 'file,sample,subject,arm\nlate.fq.gz,one,E,x\nagain.fq.gz,two,E,x\n' >samples.csv
    study results/tables/selection{,_by_group}.tsv
    same "$(columns region,sequences results/tables/selection_by_group.tsv)" \
        "$(columns region,sequences results/tables/selection.tsv | sort -u)"
}

@test "a table without ids gives the same rows in shards, under any spelling of OUT" {
    airrcat -c sequence --set note=x late.fq.gz >bare.tsv
    printf 'file,sample,subject\nbare.tsv,bare,F\n' >samples.csv
    study KEEP= OUT=./whole/ whole/rearrangements/F.tsv.gz
    study KEEP= "OUT=$PWD/cut" SHARD_BYTES=40000 cut/rearrangements/F.tsv.gz
    same "$(zcat cut/rearrangements/F.tsv.gz | cksum)" "$(zcat whole/rearrangements/F.tsv.gz | cksum)"
}

@test "the installed study runs from wherever its prefix is moved" {
    MAKEFLAGS='' make -s -C "$BUILD" DESTDIR="$PWD/staged" install-binSCRIPTS \
        install-dist_study{,_steps,_awk,_driver}DATA install-dist_study_driverSCRIPTS >/dev/null
    mv staged 'new place'
    rm results/book.html
    "$(find "$PWD/new place" -name igsieve-study)" &>/dev/null
    same "$(cd 'new place' && find . -path '*/study/*' -type f | sed 's,.*/study/,,' | sort)" \
        "$(cd "$SOURCE/study" && printf '%s\n' Makefile ./*/* | sed 's,^\./,,' | sort)"
    cmp results/book.html "$FIRST/results/book.html"
}

@test "a column of identifiers gets no pairwise tests, unless BY names it" {
    add_barcodes() {
        awk -F '\t' -v OFS='\t' 'NR == 2 { row = $0 } { print } END {
            $0 = row
            for ($1 = "barcode"; n < 101;) { $2 = "b" ++n; print }
        }' results/tables/selection_by_group.tsv >groups
        mv groups results/tables/selection_by_group.tsv
    }
    add_barcodes
    study results/tables/too_small.tsv
    cmp results/tables/selection_tests.tsv "$FIRST/results/tables/selection_tests.tsv"
    grep -q 'tests by barcode.*over 100 groups' results/tables/too_small.tsv
    study BY=time results/tables/selection_by_group.tsv
    grep -q ^barcode results/tables/selection_by_group.tsv || add_barcodes
    study BY=time results/tables/too_small.tsv
    same "$(grep -c ^barcode results/tables/selection_tests.tsv)" $((101 * 100 / 2))
}

@test "a dry run changes nothing, and a folder takes one study at a time" {
    before=$(snapshot results)
    [[ $(would_redo CLONECALL=--unpaired) == *clones:4* ]]
    study -n OUT=other >/dev/null
    [ ! -e other ]
    refuses 2 'another study is running in results' flock results/work/lock bin/igsieve-study BY=time
    same "$(snapshot results)" "$before"
}

@test "a copy of a step's script takes its place, and an edit of it redoes that step" {
    mkdir mine
    sed 's/most=10/most=3/' "$SOURCE/study/steps/largest-clones" >mine/largest-clones
    same "$(would_redo STEPS=mine)" 'accounting:4 largest-clones:4 largest-trees:4'
    study STEPS=mine results/tables/largest_clones.tsv
    same "$(by_name 'v("subject") == "A" && v("sample") == "late" { print v("count") }' results/tables/largest_clones.tsv)" \
        "$(zcat results/rearrangements/A.tsv.gz | by_name 'v("sample") == "late" { print v("clone_id") }' |
            sort | uniq -c | sort -nr | awk 'NR <= 3 { print $1 }')"
}

@test "working tables that were deleted are made again only when a change needs them" {
    rm results/work/{samples/*/{reads,annotated},parts/*/reassigned,subjects/*/{members,consensus,edges}}.tsv
    study -q results/book.html
    rm results/rearrangements/C.tsv.gz
    same "$(would_redo | grep -oE '\b(reads|annotate|reassign):[0-9]+' | xargs)" 'reads:1 reassign:1'
    stand_in study-tidy 'rm -f "$@"'
    rm results/work/subjects/C/genotype.tsv
    study results/work/subjects/C/read_accounting.tsv
    cmp {.,"$FIRST"}/results/work/subjects/C/read_accounting.tsv
    [ ! -e results/work/samples/C.few/reads.tsv ]
    study -q results/work/subjects/C/read_accounting.tsv
}

@test "a filter's warning reaches the terminal and the book, even under -q" {
    vdjsim -q -g mouse -n 300 -f fasta -o mouse.fasta
    rm -r results study.conf
    study mouse.fasta VDJALIGN=-q 'SHMTRAIN=--kind s5f' 2>warned >/dev/null
    message=$(by_name 'v("step") == "annotate" && v("name") ~ /species/ { print v("message") }' results/tables/notices.tsv)
    grep -qF "warning: mouse: ${message:?}" warned
    grep -qF "${message:0:30}" results/book.html
    [[ $message == *GERMLINE=mouse* ]]
}

@test "rearrangements pass the AIRR community's validator" {
    need_program airr-tools
    zcat results/rearrangements/A.tsv.gz | sed 200q >a.tsv || true
    airr-tools validate rearrangement -a a.tsv
}

# The archive has the study's inputs and its results, of which the book and figures are emptied.
@test "a folder of 0.2.0 opens whole, and a run in it gives what a clean run gives" {
    header() { zcat -f "$1" | awk -v RS='\t' '{ print $1 } /\n/ { exit }' | sort; }
    mkdir old && cd old && tar -xmf "$SOURCE/tests/stored/study/0.2.0.tar.gz"
    cp -a results stored
    columns region,difference stored/tables/selection_tests.tsv >expected
    pdftest -q -b level --within factor,locus stored/tables/selection_by_group.tsv |
        columns region,difference | agrees expected
    vdjalign -q -g stored/tables/genotypes.tsv stored/rearrangements/Ann.tsv.gz |
        mutcount -q -m stored/models/IGH.model >counts.tsv
    same "$(wc -l <counts.tsv)" 241

    echo mine | tee results/{,tables/,figures/}mine.txt >/dev/null
    study >/dev/null 2>&1
    rm results/{,tables/,figures/}mine.txt
    study OUT=clean >/dev/null 2>&1
    same_results results clean
    for file in stored/{figures,models,tables,rearrangements}/*; do
        [ -s "results/${file#*/}" ]
        [[ $file == *.tsv* ]] || continue
        same "$(comm -23 <(header "$file") <(header "results/${file#*/}"))" ''
    done
}

@test "of more clones than TREES, that many get a tree, and the largest are still drawn" {
    study TREES=200 results/work/subjects/A/{edges.tsv,largest_trees.tsv}
    holds "abs($(columns clone_id results/work/subjects/A/edges.tsv | sort -u | wc -l) - 200) <= 1"
    same "$(columns clone_id results/work/subjects/A/largest_trees.tsv | sort -u)" \
        "$(columns clone_id results/work/subjects/A/largest_clones.tsv | sort -u)"
}

@test "rare out-of-frame clones get a tenth of the trees, since they are the control" {
    vdjsim -q -n 1000 --out-of-frame 0.03 --mutation 0.03 -f fasta >rare.fasta
    tsv 'file sample subject' 'rare.fasta s A' >rare.tsv
    study SHEET=rare.tsv OUT=rare TREES=200 rare/work/subjects/A/edges.tsv
    same "$(airrcat --where productive=F -c clone_id --no-header rare/work/subjects/A/edges.tsv | sort -u | wc -l)" 20
}

@test "of more reads than GERMLINE_READS, an even sample gives the alleles, and all are reassigned" {
    study GERMLINE_READS=400 results/work/parts/A.early.1/reassigned.tsv
    columns sequence_id results/work/samples/A.early/annotated.tsv >sampled
    holds "abs($(wc -l <sampled) - 400) <= 32"
    holds "$(columns sequence_id results/work/samples/A.early/reads.tsv | sed -n 1000,1400p | grep -c -x -F -f sampled) > 60"
    same "$(wc -l <results/work/parts/A.early.1/reassigned.tsv)" 1601
}
