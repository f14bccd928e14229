load helpers

# read_of ID CLONE JUNCTION [COLUMN=BASE...]: a row of IGHV3-23*01 with those changes.
read_of() {
    local sequence=$GERMLINE change
    for change in "${@:4}"; do
        sequence=${sequence:0:${change%=*}-1}${change#*=}${sequence:${change%=*}}
    done
    tsv "$1 $2 $3 IGHV3-23*01 IGHJ4*02 $sequence $GERMLINE"
}

# The allele starts GAG GTG CAG: column 3 is twofold degenerate, 4 not at all, and 6 fourfold.
small_table() {
    GERMLINE=$(germset --built-in -l IGH -s V | by_name 'v("allele") == "IGHV3-23*01" { print v("sequence") }')
    tsv 'sequence_id clone_id junction v_call j_call sequence_alignment germline_alignment'
    read_of shifted 1 TGTGCGATGG 3=T 4=A 6=C
    read_of stopped 2 TGTTAATGG 3=A 4=T 6=A
    read_of copy 2 TGTTAATGG 3=A 4=T 6=A
    read_of replaced 3 TGTGCGTGG 3=C 4=N
}

# counts OPTION...: columns 3, 4 and 6 of the small table.
counts() {
    small_table | mutsites "$@" | awk 'NR == 1 || $4 == 3 || $4 == 4 || $4 == 6' |
        columns imgt_position,coverage,to_A,to_C,to_G,to_T,silent_coverage,partial_coverage,partial_mutations
}

@test "the default counts frameshifted reads whole, silent changes of others, and a clone once" {
    same "$(counts 2>err)" "$(tsv '3 1 0 0 0 1 0 2 1' '4 1 1 0 0 0 0 0 0' '6 3 1 1 0 0 2 0 0')"
    grep -q 'of 4 reads, kept one for each clone and allele: 1 frameshifted at all sites and 2 ' err
}

@test "a stop codon alone is no frameshift" {
    same "$(counts --keep frameshift)" "$(tsv '3 1 0 0 0 1 0 0 0' '4 1 1 0 0 0 0 0 0' '6 1 0 1 0 0 0 0 0')"
    small_table | sed '1s/$/\tproductive/; 2,$s/$/\tT/' | refuses 1 'no frameshift' mutsites --keep frameshift
}

@test "silent changes only, and everything" {
    same "$(counts --keep silent)" "$(tsv '3 0 0 0 0 0 0 3 1' '6 3 1 1 0 0 3 0 0')"
    same "$(counts --keep all --every-read)" "$(tsv '3 4 2 1 0 1 0 0 0' '4 3 1 0 0 2 0 0 0' '6 4 2 1 0 0 0 0 0')"
}

@test "contexts run across IMGT gaps and are padded with N" {
    small_table | mutsites -k 7 >sites.tsv
    same "$(columns position,imgt_position,kmer7,family sites.tsv | sed -n '2p;28p')" \
        "$(tsv '2 2 NNGAGGT IGHV3' '28 31 GGAGGCT IGHV3')"
}

@test "an inserted base does not shift the columns" {
    small_table >plain.tsv
    awk -v OFS='\t' 'NR > 1 { $6 = substr($6, 1, 4) "T" substr($6, 5); $7 = substr($7, 1, 4) "-" substr($7, 5) } 1' \
        plain.tsv | mutsites --keep all >inserted.tsv
    mutsites --keep all plain.tsv | cmp - inserted.tsv
}

@test "counts equal a plain count of simulated reads" {
    vdjsim -q -n 1500 --mutation 0.05 --clone-size 3 --out-of-frame 0.3 --truncated 0.3 --ns 0.01 >reads.tsv
    by_name '{
        read = v("sequence_alignment"); germline = v("germline_alignment_d_mask")
        allele = v("v_call"); sub(/,.*/, "", allele)
        for (i = 1; i <= 309; i++) {
            new = substr(read, i, 1); old = substr(germline, i, 1)
            if (new !~ /[ACGT]/ || old !~ /[ACGT]/) continue
            site = allele OFS i; coverage[site]++; to[site, new] += new != old
        }
    } END { for (s in coverage) print s, coverage[s], to[s, "A"] + 0, to[s, "C"] + 0, to[s, "G"] + 0, to[s, "T"] + 0 }' \
        reads.tsv | sort >expected
    mutsites --keep all --every-read reads.tsv | columns allele,imgt_position,coverage,to_A,to_C,to_G,to_T |
        awk '$2 <= 309' | sort | cmp - expected
}

@test "shards of whole clones merge into the whole, and row order and threads do not matter" {
    zcat "$EXAMPLES/vaccination.tsv.gz" >reads.tsv
    mutsites reads.tsv >whole.tsv
    for shard in 0 1 2; do
        awk -F '\t' -v shard=$shard 'NR == 1 || $3 % 3 == shard' reads.tsv | mutsites >shard$shard.tsv
    done
    mutsites shard?.tsv | cmp - whole.tsv
    { head -n 1 reads.tsv && tail -n +2 reads.tsv | tac; } | IGSIEVE_CHUNK_BYTES=5000 mutsites -t 3 | cmp - whole.tsv
    run ! cmp -s whole.tsv <(mutsites --seed 2 reads.tsv)
    mutsites -k 9 whole.tsv | cmp - <(mutsites -k 9 reads.tsv)
}

@test "without clone_id, copies still count once, and the notice says so" {
    small_table | cut -f 1,3- | mutsites --keep all 2>err | columns coverage | sort -un >coverages
    same "$(tail -n 1 coverages)" 2
    grep -q 'no clone_id.*clonecall' err
}

@test "without a germline column the allele comes from the germline set" {
    small_table >reads.tsv
    cut -f 1-6 reads.tsv | mutsites | cmp - <(mutsites reads.tsv)
    cut -f 1-6 reads.tsv | sed 's/IGHV3-23/IGHV9-99/' | refuses 1 'give -g' mutsites
}

@test "a header alone gives a header, and what cannot be counted is refused" {
    small_table >reads.tsv
    same "$(head -n 1 reads.tsv | mutsites | cut -f 1-6)" "$(tsv 'allele family position imgt_position kmer21 coverage')"
    tr -d . <reads.tsv | refuses 1 'not IMGT-gapped' mutsites
    sed 2d reads.tsv | refuses 1 'no frameshift' mutsites --keep frameshift
    refuses 2 'must be odd' mutsites -k 6 reads.tsv
    mutsites -k 5 reads.tsv -o five.tsv && mutsites reads.tsv -o wide.tsv
    refuses 1 'one width' mutsites wide.tsv five.tsv
}

# frequency_at COLUMN: the share of reads with a change there, in the site table on stdin.
frequency_at() {
    by_name 'v("imgt_position") == '"$1"' {
        changed = v("to_A") + v("to_C") + v("to_G") + v("to_T") + v("partial_mutations")
        reads = v("coverage") + v("partial_coverage")
        print reads ? changed / reads : "none"
    }'
}

# Four subjects with 150 clones each, a third of them frameshifted. Two in five of the last
# subject's reads are of an allele with changes at a fourfold, a twofold and a nondegenerate site.
cohort() {
    shmsim -q -a IGHV3-23 -c 600 -n 6 | columns sequence_id,v_call,sequence_alignment,germline_alignment |
        awk -v OFS='\t' '
            BEGIN { print "sequence_id\tv_call\tsequence_alignment\tgermline_alignment\tclone_id\tjunction_length\tsubject_id" }
            NR > 450 && NR % 5 < 2 { $3 = substr($3, 1, 11) "CTTAT" substr($3, 17) }
            { print $0, NR, 45 + (NR % 3 == 0), "S" int((NR - 1) / 150) }' >cohort.tsv
}

@test "one subject's unknown allele is no hot spot, and the others' reads still count there" {
    cohort
    mutsites cohort.tsv 2>err >default.tsv
    mutsites --keep all cohort.tsv >all.tsv
    grep -q 'left out counts at 3 site.*IGHV3-23\*01 column 12,.*novelcall' err
    for column in 12 15 16; do
        holds "$(frequency_at $column <all.tsv) > 0.09 && $(frequency_at $column <default.tsv) < 0.04"
    done
    same "$(by_name 'v("imgt_position") == 12 { print v("coverage") }' default.tsv)" 450
    same "$(awk 'NR == 1 || $7 == "S3"' cohort.tsv | cut -f 1-6 | mutsites | frequency_at 16)" none
}

@test "shards too small to show an unknown allele merge into the whole, in any grouping" {
    cohort
    for fields in 1-7 1-6; do
        cut -f $fields cohort.tsv | sed 2,300d >reads.tsv
        for shard in {0..16}; do
            awk -v shard="$shard" 'NR == 1 || $5 % 17 == shard' reads.tsv | mutsites -q -o "shard$shard.tsv"
        done
        mutsites shard1?.tsv | mutsites - shard?.tsv | cmp - <(mutsites reads.tsv)
    done
    mutsites cohort.tsv >whole.tsv
    sed 's/v1|/v2|/' whole.tsv | refuses 1 'upgrade igsieve' mutsites
    sed '2s/:[0-9]*$//' whole.tsv | refuses 1 'is damaged' mutsites
}

@test "one huge clone counts as one read, with or without its clone_id" {
    cohort
    awk -v OFS='\t' 'NR == 4 {
        $3 = substr($3, 1, 3) "A" substr($3, 5)
        for (copy = 0; copy < 2000; copy++) { $1 = "copy" copy; print }
    } NR < 152' cohort.tsv >reads.tsv
    holds "$(mutsites --every-read reads.tsv | frequency_at 4) > 0.9"
    same "$(mutsites reads.tsv | by_name 'v("imgt_position") == 4 { print v("coverage") }')" 50
    same "$(cut -f 1-4,6 reads.tsv | mutsites | columns coverage | sort -n | tail -n 1)" 2
}

@test "selection leaves the default's frequencies alone" {
    for sigma in 0 -3; do
        shmsim -q -a IGHV3-23 -c 4000 -n 3 --fwr $sigma --cdr $sigma | mutsites -q >sites.tsv
        by_name '{ changed += v("to_A") + v("to_C") + v("to_G") + v("to_T"); partial += v("partial_mutations") }
            END { print partial / changed }' sites.tsv >"ratio$sigma"
        same "$(by_name 'v("coverage") != v("silent_coverage")' sites.tsv)" ''
    done
    holds "abs(log($(<ratio0) / $(<ratio-3))) < 0.15"
}

@test "a shared change is inherited by how it stands to the allele's load and the site's other changes" {
    # verdict LOAD 'COVERAGE TO_C TO_G TO_T PARTIAL_COVERAGE PARTIAL_MUTATIONS': one site beside 30
    # with LOAD mutations in 100 reads.
    verdict() {
        mapfile -t others < <(seq -f "X %g CCACC 0 100 $1 0 0 0 0 ~" 2 31)
        tsv 'allele imgt_position kmer5 to_A coverage to_C to_G to_T partial_coverage partial_mutations subject_counts' \
            "X 1 CCACC 0 $2 ~" "${others[@]}" | mutsites -q |
            by_name 'v("imgt_position") == 1 { print (v("coverage") + v("partial_coverage") ? "kept" : "inherited") }'
    }
    same "$(verdict 0 '2 2 0 0 0 0') $(verdict 0 '3 3 0 0 0 0')" 'kept inherited'
    same "$(verdict 15 '12 6 0 0 0 0') $(verdict 15 '100 50 0 0 0 0')" 'kept inherited'
    same "$(verdict 15 '100 50 20 10 0 0')" kept
    same "$(verdict 1 '0 0 0 0 100 8') $(verdict 1 '0 0 0 0 100 25')" 'kept inherited'
    # Reads that show only some changes see about half of the load.
    mapfile -t others < <(seq -f 'X %g CCACC 0 0 0 0 0 1000 10 ~' 2 31)
    same "$(tsv 'allele imgt_position kmer5 to_A coverage to_C to_G to_T partial_coverage partial_mutations subject_counts' \
        'X 1 CCACC 0 0 0 0 0 1000 130 ~' "${others[@]}" | mutsites -q | columns partial_coverage | uniq)" 1000
}

@test "the hottest true spots are kept, however deep the reads" {
    for model in HH_OOF HH_S5F MK_RS5NF; do
        shmsim -q -m $model -a IGKV1-39 -a IGKV3-20 -a IGKV4-1 -a IGHV3-23 -c 4000 -n 3 |
            sed '1s/$/\tclone_id\tjunction_length/' | awk 'NR > 1 { $0 = $0 "\t" NR "\t" 45 + NR % 2 } 1' |
            mutsites 2>err >/dev/null
        grep -q ' 8000 frameshifted' err
        run ! grep 'left out' err
    done
}

@test "samples that number their clones alike keep them all, and chimeras count nowhere" {
    {
        small_table | sed -n 1p
        small_table >/dev/null
        read_of one 1 TGTGCGAGAGATCTGGGGTACTGG 6=A
        read_of other 1 TGTACCCCTTCGAACTTTGACTGG 6=A
    } >reads.tsv
    same "$(mutsites --report report.tsv reads.tsv | by_name 'v("imgt_position") == 6 { print v("to_A") }')" 2
    grep -q 'warning.reused_clone_ids' report.tsv
    same "$(sed '1s/$/\tchimeric/; 2s/$/\tT/; 3s/$/\tF/' reads.tsv | mutsites 2>err | by_name 'v("imgt_position") == 6 { print v("to_A") }')" 1
    grep -q '1 row.*chimera' err
}

@test "an edge's mutations count once, in the parent's context and against its length" {
    small_table >/dev/null
    edge() { paste <(read_of "$1" 1 TGTGCGATGG "${@:3}") <(echo "$2"); }
    parent=$(read_of parent 1 TGTGCGATGG 10=A | cut -f 6)
    {
        small_table | sed -n '1s/$/\tparent_sequence/p'
        edge trunk "$GERMLINE" 10=A
        edge tip "$parent" 10=A 11=C 50=A
        edge copy "$parent" 10=A
    } >edges.tsv
    at() { by_name 'v("imgt_position") ~ /^(10|11|50)$/ { print v("imgt_position"), v("kmer5"), v("coverage"), v("to_A"), v("to_C") }'; }
    same "$(mutsites -k 5 --keep all edges.tsv | at)" \
        "$(tsv '10 AGATG 2 0 0' '10 AGCTG 1 1 0' '11 GATGT 2 0 1' '11 GCTGT 1 0 0' '50 GGGGT 3 1 0')"
    same "$(mutsites -k 5 edges.tsv | at)" "$(mutsites -k 5 --keep all edges.tsv | at)"
    same "$(mutsites -k 7 edges.tsv | by_name 'v("imgt_position") == 11 { print v("kmer7"), v("coverage"), v("to_C") }' | cut -c 2-6,8-)" \
        "$(tsv 'GCTGT 1 0' 'GATGT 2 1')"
}

@test "by default edges give the plain counts of each 5-mer, in any shards, and train a model" {
    vdjsim -q -n 300 --mutation 0.1 --out-of-frame 1 --clone-size 6 --seed 4 | clonetree -q >edges.tsv
    # Where few changes are shared, none is taken for an allele's.
    mutsites -k 5 --keep frameshift edges.tsv 2>err | cut -f 1-10 >default.tsv
    run ! grep -q 'left out' err
    mutsites -q -k 5 --keep frameshift --every-read edges.tsv | cut -f 1-10 >plain.tsv
    inside() { by_name 'v("imgt_position") < 307' "$1"; }
    same "$(inside default.tsv)" "$(inside plain.tsv)"
    for part in 0 1; do
        { head -n 1 edges.tsv && by_name "v(\"clone_id\") % 2 == $part" edges.tsv; } | mutsites -q >$part.tsv
    done
    mutsites -q edges.tsv >sites.tsv
    mutsites -q 0.tsv 1.tsv | cmp - sites.tsv
    # The parents' rows are learnt from, and not scored.
    grep -v 'NNNNNNNN[ACGTN]\{5\}NNNNNNNN' sites.tsv >germline.tsv
    used() { shmtrain -q --kind s5f "$1" | awk '$2 == "mutations" { print $4 }'; }
    holds "$(used sites.tsv) > 1.05 * $(used germline.tsv)"
    scored() { shmtrain -q --kind s5f --cv scores "$1" | columns sites | tail -n 1; }
    same "$(scored sites.tsv)" "$(scored germline.tsv)"
    same "$(shmmotif -q --logo sites.tsv)" "$(shmmotif -q --logo germline.tsv)"
}

@test "a row without a masked germline is compared with its germline_alignment" {
    vdjsim -q -n 200 --mutation 0.05 -f fasta | vdjalign -q -c v_call,sequence_alignment,germline_alignment |
        sed 's/\*/*9/g' >plain.tsv
    sed '1s/$/\tgermline_alignment_d_mask/; 2,$s/$/\t/' plain.tsv >empty_mask.tsv
    mutsites -q --keep all plain.tsv >sites.tsv
    mutsites -q --keep all empty_mask.tsv | cmp - sites.tsv
}
