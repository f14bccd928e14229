load helpers

rows() {
    mutcount "$EXAMPLES/vaccination.tsv.gz" | selpdf -q "$@"
}

# neutral GROUPS SIZE [SPREAD]: binomial x with n from 2 to 5 and p = 0.7, where BASELINe is most
# biased. With SPREAD, sequences' chances lie that far above or below p.
neutral() {
    awk -v groups="$1" -v size="$2" -v spread="${3:-0}" -v OFS='\t' '
        function random() { state = state * 48271 % 2147483647; return state / 2147483647 }
        BEGIN {
            state = 1
            print "group", "x", "n", "p"
            for (row = 0; row < groups * size; row++) {
                n = 2 + int(4 * random()); chance = 0.7 + (random() < 0.5 ? spread : -spread); x = 0
                for (i = 0; i < n; i++) x += random() < chance
                print row % groups, x, n, 0.7
            }
        }'
}

coverage() {
    pdfconv -q -b group | by_name "{ held += v(\"$1_ci_lower\") < 0 && v(\"$1_ci_upper\") > 0 } END { print held / (NR - 1) }"
}

@test "shards merge into the same bytes in any order, as do finer groups and shuffled rows" {
    rows >rows.tsv
    pdfconv -q --independent -b sample_id rows.tsv >whole.tsv
    for shard in 0 1 2; do
        awk "NR == 1 || NR % 3 == $shard" rows.tsv | pdfconv -q --independent -b sample_id >$shard.tsv
    done
    pdfconv -b sample_id 2.tsv 0.tsv 1.tsv | cmp - whole.tsv
    pdfconv -b sample_id 1.tsv 2.tsv | pdfconv -b sample_id 0.tsv - | cmp - whole.tsv
    pdfconv -q --independent -b c_call,region,sample_id rows.tsv | pdfconv -b sample_id | cmp - whole.tsv
    { head -n 1 rows.tsv && tail -n +2 rows.tsv | tac; } |
        IGSIEVE_ISA=portable pdfconv -q -t 3 --independent -b sample_id | cmp - whole.tsv
}

@test "the pooled interval holds 0 in 95% of neutral groups, even when sequences differ" {
    holds "abs($(neutral 1500 10 | coverage pooled) - 0.955) < 0.02"
    holds "abs($(neutral 600 100 0.25 | coverage pooled) - 0.95) < 0.025"
}

@test "in a large neutral group only BASELINe's estimate finds selection" {
    neutral 1 50000 >large.tsv
    same "$(coverage pooled <large.tsv) $(coverage baseline <large.tsv)" '1 0'
}

@test "the pooled sigma makes the weighted expected count equal the observed" {
    rows | awk 'NR % 2' >fwr.tsv
    sigma=$(pdfconv -q --independent fwr.tsv | columns pooled_sigma)
    holds "abs($(by_name 'v("n") != "" { odds = v("p") / (1 - v("p")) * exp(v("saturation_offset") + '"$sigma"')
        excess += (1 - v("error_prior")) * (v("x") - v("n") * odds / (1 + odds)); all += v("n") } END { print excess / all }' fwr.tsv)) < 1e-6"
}

@test "one sequence has Wilson's interval, and extreme or empty groups work" {
    tsv 'g x n p' 'a 3 10 0.5' 'b 0 4 0.5' 'b 0 9 0.4' 'c 0 0 0.5' 'c ~ ~ ~' 'd 10000 10000 1e-9' | pdfconv -q -b g >out.tsv
    same "$(by_name 'NR == 2 { printf "%.4f %.4f", 1 / (1 + exp(-v("pooled_ci_lower"))), 1 / (1 + exp(-v("pooled_ci_upper"))) }' out.tsv)" '0.1078 0.6032'
    same "$(by_name 'NR == 3 { print v("pooled_ci_lower") < v("pooled_sigma") && v("pooled_ci_upper") < 0 }' out.tsv)" 1
    same "$(by_name 'NR == 4 { print v("sequences"), v("pooled_sigma") v("baseline_sigma") }' out.tsv)" $'0\t'
    holds "abs($(by_name 'NR == 5 { print v("log10_p") }' out.tsv) + 90009) < 1"
    pdfconv -q -b g out.tsv | cmp - out.tsv
    same "$(tsv 'x n p' | pdfconv | wc -l)" 1
}

@test "a repeated clone is refused within a group, region, subject and locus only" {
    rows >rows.tsv
    refuses 1 cloneconsensus pdfconv -b sample_id rows.tsv
    tsv 'g region subject v_call clone_id x n p' 'a cdr s IGHV1-2 7 1 2 0.5' 'b cdr s IGHV1-2 7 1 2 0.5' \
        'a fwr s IGHV1-2 7 1 2 0.5' 'a cdr t IGHV1-2 7 1 2 0.5' 'a cdr s IGKV1-5 7 1 2 0.5' 'a cdr s IGHV1-2 7 ~ ~ ~' >apart.tsv
    same "$(pdfconv -b g apart.tsv | columns sequences)" $'3\n1\n1'
    refuses 1 'line 3: clone_id 7' pdfconv apart.tsv
    tsv 'x n p' '1 2 0.5' | pdfconv 2>&1 >/dev/null | grep -q 'as independent'
}

@test "a repeat is found however far apart" {
    awk 'BEGIN { print "clone_id\tx\tn\tp"; for (i = 0; i < 50000; i++) printf "%0100d\t1\t2\t0.5\n", i }' >many.tsv
    same "$(pdfconv many.tsv | columns sequences)" 50000
    printf '%0100d\t1\t2\t0.5\n' 34567 >>many.tsv
    refuses 1 '34567 is repeated' pdfconv many.tsv
    sed -n 20000,20100p many.tsv >more.tsv
    same "$(cat many.tsv more.tsv | pdfconv -t 1 2>&1)" "$(cat many.tsv more.tsv | pdfconv -t 3 2>&1)"
}

@test "evidence that waits on disk gives the same results" {
    # Each row has a bin of its own, so 1,000 groups outgrow memory twice.
    awk 'BEGIN { print "g\tx\tn\tp"
        for (i = 0; i < 330000; i++) print i % 1000 "\t" i % 3 "\t3\t" 1 / (1 + exp(int(i / 1000) % 160 / 4 - 13)) }' >many.tsv
    same "$(pdfconv -q -b g many.tsv | grep '^77\s')" "$(grep -E '^(g|77)\s' many.tsv | pdfconv -q -b g | tail -n 1)"
    TMPDIR=missing refuses 1 TMPDIR pdfconv -b g many.tsv
}

@test "an offset moves the pooled estimate alone" {
    tsv 'g x n p saturation_offset' 'a 5 10 0.5 ~' 'b 5 10 0.5 -0.3' | pdfconv -q -b g >out.tsv
    same "$(by_name '{ printf "%.4f %.4f ", abs(v("baseline_sigma")), abs(v("pooled_sigma")) }' out.tsv)" '0.0000 0.0000 0.0000 0.3000 '
    tsv 'x n p saturation_offset' '1 2 0.5 7' | refuses 1 'line 2: saturation_offset' pdfconv
}

@test "the offset's error is shared, so neither sequences nor subjects average it away" {
    awk 'BEGIN { print "subject\tg\tx\tn\tp\tsaturation_error"
        for (i = 0; i < 4000; i++) print i % 1000 "\t" i % 2 "\t" 5000 + i % 2 * 100 "\t10000\t0.5\t" (i < 2000 ? 0.05 : 0.15) }' >rows.tsv
    for subjects in none subject; do
        pdfconv -q -b g --subjects $subjects rows.tsv >groups.tsv
        holds "abs($(by_name 'NR == 2 { print v("pooled_ci_upper") }' groups.tsv) - 0.196) < 0.001"
        pdfconv -q -b g groups.tsv | cmp - groups.tsv
        # The difference is logit(0.51) = 0.04, against 0.1 sqrt(2 - 2 x 0.75): most of the error cancels.
        holds "abs($(pdftest -q -b g groups.tsv | columns pvalue) - 0.5716) < 0.001"
    done
    tsv 'x n p saturation_error' '1 2 0.5 -1' | refuses 1 'line 2: saturation_error' pdfconv
}

@test "subjects can weigh equally, and are the pooled estimate's replicates" {
    rows --exact-model --exact-reads | awk 'NR % 2' | sed '1s/c_call/subject/; 1s/saturation_error/other_error/; s/IGHA/a|b %2F\/c/' >rows.tsv
    pdfconv -q --independent -b subject rows.tsv >each.tsv
    pdfconv -q --independent --equal rows.tsv >equal.tsv
    pdfconv -q --equal each.tsv | cmp - equal.tsv
    pdfconv -q equal.tsv | pdfconv -q --equal | cmp - equal.tsv
    for method in baseline pooled; do
        holds "abs($(columns ${method}_sigma each.tsv | paste -s -d +) - 4 * $(columns ${method}_sigma equal.tsv)) < 1e-5"
    done
    # 3.182446 is Student's 97.5% point on 3 degrees of freedom.
    reach=$(by_name '{ sum += v("pooled_sigma"); squares += v("pooled_sigma") ^ 2 } END { print 3.182446 * sqrt((squares - sum * sum / 4) / 12) }' each.tsv)
    holds "abs($(by_name '{ print v("pooled_ci_upper") - v("pooled_sigma") }' equal.tsv) - $reach) < 1e-4"
    pdfconv -q --subjects none equal.tsv | cmp - <(sed 1s/subject/other/ rows.tsv | pdfconv -q --independent)
}

@test "each density integrates to 1 and puts 95% inside its interval" {
    for size in 1 4 3000; do
        neutral 1 $size | pdfconv -q >summary.tsv
        for curve in baseline:density pooled:pooled_density; do
            read -r lower upper < <(columns "${curve%:*}_ci_lower,${curve%:*}_ci_upper" summary.tsv)
            read -r mass inside < <(pdfconv --grid summary.tsv | by_name '{
                step = v("sigma") - last; last = v("sigma"); height = v("'"${curve#*:}"'")
                mass += height; inside += height * (last > '"$lower"' && last < '"$upper"') }
                END { print mass * step, inside * step }')
            holds "abs($mass - 1) < 0.01 && abs($inside - 0.95) < 0.006"
        done
    done
}

@test "version 1 of the state is read, and a newer or damaged one is refused" {
    state='v1|/0:0/1:2:3/0:6291456:0:0:0:6291456:0:0:0:12582912:0:0:0|end'
    tsv 'x n p' '1 2 0.5' '1 2 0.5' '1 2 0.5' | pdfconv -q >direct.tsv
    tsv posterior "$state" | pdfconv | cmp - direct.tsv
    tsv 'x n p' '1 2 0.5' '1 2 0.5' '1 2 0.5' >rows.tsv
    tsv posterior "$state" | pdfconv - direct.tsv | cmp - <(pdfconv -q rows.tsv rows.tsv)
    tsv posterior "${state/v1/v4}" | refuses 1 newer pdfconv
    for damaged in "${state%|end}" "${state:0:30}" "${state/1:2:3/1:2:4}" "${state/1:2:3/3:2:3}" 0.5 \
        "${state/v1/v2}" "${state/v1|\/0:0/v2|/0:0:-1}" "${state/v1|\/0:0/v2|/0:0:6291457}" \
        "${state/v1/v3}" "${state/v1|\/0:0/v3|/0:0:0:0:0:0:0:6291457:0}"; do
        tsv posterior "$damaged" | refuses 1 damaged pdfconv
    done
}

@test "impossible counts are refused" {
    for row in '3 2 0.5' '-1 2 0.5' '1 2 1.5' '1 10001 0.5'; do
        tsv 'x n p' "$row" | refuses 1 'line 2: a sequence needs' pdfconv
    done
    refuses 1 selpdf pdfconv "$EXAMPLES/vaccination.tsv.gz"
}

@test "the model's error shrinks with the variety of genes, not with reads, and cancels between like groups" {
    # genes GROUP X COPIES GENE...
    genes() {
        for gene in "${@:4}"; do yes "$1 $gene*01 $2 10000 0.5 0.1" | sed "$3q"; done || true
    }
    mapfile -t lines < <(genes a 5000 1 IGHV1-2 && genes b 5100 50 IGHV1-2 && genes c 5000 9 IGHV1-{2,3,8,18} &&
        genes d 5000 9 IGHV{1,3,4,5}-2 && genes e 5100 50 IGKV1-5)
    tsv 'g v_call x n p model_error' "${lines[@]}" | pdfconv -q -b g >groups.tsv
    # The variance's parts: 0.16 for the locus, 0.16 for the family and 0.68 for the gene.
    same "$(columns pooled_model_error groups.tsv | xargs)" '0.1 0.1 0.07 0.0608 0.1'
    pdfconv -q -b g groups.tsv | cmp - groups.tsv
    pdftest -q -b g groups.tsv >tests.tsv
    pvalue() { by_name "v(\"group1\") v(\"group2\") == \"$1\" { print v(\"pvalue\") }" tests.tsv; }
    holds "$(pvalue ab) < 0.06 && $(pvalue bc) > 0.5 && abs($(pvalue ae) - 0.7794) < 0.001"
}

@test "misplaced silent mutations widen the interval on the side that they can explain" {
    # wrong_model SIGMA: mutated by HH_S5F, which gives the CDRs less than HH_OOF expects.
    wrong_model() {
        shmsim --allele=IGHV{1-2,1-69,3-7,3-23,3-30,4-34,4-59,5-51} -c 500 --cdr "$1" | mutcount -m HH_OOF | selpdf -q
    }
    wrong_model 0 >rows.tsv
    cdr='v("region") == "cdr" { print v("pooled_pvalue") }'
    holds "$(pdfconv -q rows.tsv | by_name "$cdr") > 0.1"
    holds "$(sed '1s/\tsilent/\tother_silent/g' rows.tsv | pdfconv -q | by_name "$cdr") < 0.1"
    same "$(wrong_model 0.5 | pdfconv -q | by_name 'v("region") == "cdr" {
        print (v("pooled_pvalue") < 0.01 && v("pooled_ci_lower") > 0 && v("pooled_ci_upper") > 0.5) }')" 1
}

@test "read errors are not selection, with or without qualities, and do not hide it" {
    vdjsim -q -n 6000 --mutation 0 --errors 0.002 >naive.tsv
    mutcount -q naive.tsv >counts.tsv
    significant='{ found += v("pooled_pvalue") < 0.05 } END { print found }'
    same "$(selpdf -q --exact-reads --exact-model counts.tsv | pdfconv -q --independent | by_name 'v("region") == "cdr" && v("pooled_pvalue") < 1e-6' | wc -l)" 1
    # Qualities may also miss the errors, as they do those of PCR.
    for claim in other=0 v_errors=0.6 v_errors=0; do
        airrcat --set $claim counts.tsv | selpdf -q | pdfconv -q --independent --report report.tsv >groups.tsv
        same "$(by_name "$significant" groups.tsv)" 0
        grep -q 'warning.read_errors.*these reads: most' report.tsv
        by_name 'v("pooled_ci_upper") - v("pooled_ci_lower") > 50 || v("pooled_ci_upper") == "" { exit 1 }' groups.tsv
    done
    # Ten times the errors that reads without qualities are expected to have.
    same "$(vdjsim -q -n 2000 --mutation 0 --errors 0.02 | mutcount -q | selpdf -q | pdfconv -q --independent | by_name "$significant")" 0
    shmsim -m HH_OOF --allele=IGHV{1-69,3-23,4-34} -c 500 --cdr 0.5 --fwr -0.5 | mutcount | airrcat counts.tsv - | selpdf -q | pdfconv -q --independent >mixed.tsv
    same "$(by_name '{ truth = v("region") == "cdr" ? 0.5 : -0.5
        print v("pooled_pvalue") < 0.01 && abs(v("pooled_sigma") - truth) < 0.12 }' mixed.tsv | xargs)" '1 1'
}

@test "a clone's edges are one replicate, in any order" {
    # Clones differ in selection, and each has 10 edges that agree.
    awk 'BEGIN { print "clone_id\tbranch\tx\tn\tp"
        for (i = 0; i < 60000; i++) print i % 6000 "\t" (i < 6000 ? "trunk" : "tip") "\t" 1 + i % 2 * 2 "\t4\t0.5" }' >edges.tsv
    awk 'BEGIN { print "clone_id\tx\tn\tp"; for (i = 0; i < 6000; i++) print i "\t" 10 + i % 2 * 20 "\t40\t0.5" }' >clones.tsv
    pdfconv -q edges.tsv >once.tsv
    same "$(columns pooled_ci_lower,pooled_ci_upper once.tsv)" "$(pdfconv -q clones.tsv | columns pooled_ci_lower,pooled_ci_upper)"
    holds "$(columns pooled_ci_upper once.tsv) > 3 * $(pdfconv -q --independent edges.tsv | columns pooled_ci_upper)"
    { head -n 1 edges.tsv && tail -n +2 edges.tsv | sort; } | pdfconv -q -t 3 | cmp - once.tsv
}

@test "on lineage trees selection is found on the branches where it acted, and the tips' errors are not" {
    # An unselected trunk, two selected rounds, and then only a read error or none.
    # shellcheck disable=SC2016 # awk's dollars
    vdjsim -q -n 400 --mutation 0 | airrcat -c sequence_id,clone_id,v_call,j_call,junction_length,sequence_alignment,germline_alignment |
        shmsim -m HH_OOF -q -n 8 | shmsim -m HH_OOF -q -c 2 -n 2 --seed 2 --fwr -1 | shmsim -m HH_OOF -q -c 2 -n 2 --seed 3 --fwr -1 | shmsim -m HH_OOF -q -c 3 -n 0 |
        by_name 'NR == 2 { srand(1); for (name in at_) $at_[name] = name; print; next } {
            read = v("sequence_alignment"); at = 1 + int(rand() * 400); base = index("ACGT", substr(read, at, 1))
            if (base) $at_["sequence_alignment"] = substr(read, 1, at - 1) substr("ACGTACG", base + 1 + int(rand() * 3), 1) substr(read, at + 1)
            print }' | clonetree -q | mutcount -q | selpdf -q >rows.tsv
    same "$(pdfconv -q -b branch rows.tsv | by_name 'v("pooled_pvalue") < 0.05 { print v("branch"), v("region"), abs(v("pooled_sigma") + 1) < 0.2 }')" \
        "$(tsv 'inner fwr 1')"
}

@test "mutations that favour hot spots more than the model does are no sign of read errors" {
    width() { tsv 'x n p error_prior error_score' "5000 10000 0.5 0.04 $1" | pdfconv -q | columns pooled_ci_upper; }
    holds "$(width -0.4) <= $(width 0.04) && $(width 0.9) > 10 * $(width 0.04)"
    # Nor is a score that is only as far off as the model may be, or the drying up of hot spots.
    holds "$(width 0.15) < 1.5 * $(width 0.04)"
    holds "$(shmsim -m HH_OOF -a IGHV3-23 -a IGHV1-69 -c 100 -n 60 | mutcount | selpdf -q | pdfconv -q | columns pooled_read_errors | sed 1q) < 0.05"
}

@test "a few mutations that miss hot spots by chance are not taken for read errors" {
    holds "$(shmsim -m HH_OOF -a IGHV3-23 -c 300 | mutcount | selpdf -q | pdfconv -q --independent -b sequence_id |
        by_name '{ many += v("pooled_read_errors") > 0.3 } END { print many / NR }') < 0.02"
}
