load helpers

READS=$EXAMPLES/vaccination.tsv.gz
COUNTS=mu_count_cdr_r,mu_count_cdr_s,mu_count_fwr_r,mu_count_fwr_s
EXPECTED=mu_expected_cdr_r,mu_expected_cdr_s,mu_expected_fwr_r,mu_expected_fwr_s

# IGHV3-11 and its junction. It starts CAG GTG CAG CTG, and CDR1 starts GGA TTC at column 79.
germline() {
    zcat "$READS" | by_name 'NR == 2 { print v("germline_alignment_d_mask") }'
}

# changed COLUMN=LETTERS...: the germline with those changes.
changed() {
    local text change letters
    text=$(germline)
    for change; do
        letters=${change#*=}
        text=${text:0:${change%=*}-1}$letters${text:${change%=*}-1+${#letters}}
    done
    echo "$text"
}

# pair READ [GERMLINE]
pair() {
    tsv 'junction_length sequence_alignment germline_alignment' "93 $1 ${2:-$(germline)}"
}

counts() {
    mutcount "$@" | columns $COUNTS | tr '\t' ' '
}

@test "each changed base is judged alone in the germline's codon, and stops do not count" {
    same "$(pair "$(changed)" | counts)" '0 0 0 0'
    same "$(pair "$(changed 3=A 4=A 79=C 81=T)" | counts)" '1 1 1 1'
    same "$(pair "$(changed 1=T)" | counts)" '0 0 0 0'
    same "$(pair "$(changed 10=TTA)" | counts)" '0 0 0 2'
}

@test "N, gaps and IUPAC codes count only when they must be a change" {
    same "$(pair "$(changed 3=N 4=- 79=. 6=R)" | counts)" '0 0 0 0'
    same "$(pair "$(changed 6=Y 79=Y)" | counts)" '1 0 0 1'
    same "$(pair "$(changed 3=A)" "$(changed 1=N)" | counts)" '0 0 0 0'
}

@test "an insertion against dashes in the germline moves nothing" {
    read=$(changed 3=A 79=C 200=C) original=$(germline)
    pair "$read" | mutcount | columns $COUNTS,$EXPECTED >plain
    pair "${read:0:60}ACG${read:60}" "${original:0:60}---${original:60}" | mutcount |
        columns $COUNTS,$EXPECTED | cmp - plain
}

@test "unread columns leave the expectation, whether dots, N or absent" {
    dots=$(printf '.%.0s' {1..27}) read=$(germline)
    pair "$(changed "1=$dots")" | mutcount | columns $EXPECTED >dotted
    pair "$(changed "1=${dots//./N}")" | mutcount | columns $EXPECTED | cmp - dotted
    holds "$(cut -f 1 dotted) > $(pair "$read" | mutcount | columns mu_expected_cdr_r) + 0.005"
    same "$(pair "${read:0:78}" | mutcount | columns mu_expected_cdr_r,mu_expected_cdr_s)" $'0\t0'
}

@test "under a 5-mer model a read with holes expects what a germline with the same holes does" {
    for holes in '1=NNNNN' '26=N 31=N' '77=NN 90=N 103=N' '114=N 116=N 120=N' '310=N' '28=NNN 196=NNNNNNN'; do
        # shellcheck disable=SC2086 # a word for each hole
        read=$(changed $holes)
        for regions in IMGT_V IMGT_VDJ_BY_REGIONS a=2-79,b=80-118,a=119-300; do
            paste <(pair "$read" | mutcount -m HH_S5F -r $regions) <(pair "$read" "$read" | mutcount -m HH_S5F -r $regions | sed '1s/[^\t]*/own_&/g') |
                by_name '{ for (name in at_) if (name ~ /^mu_expected/) { seen++; off += abs(v(name) - v("own_" name)) } }
                    END { exit !(seen >= 4 && off < 1e-6) }'
        done
    done
}

@test "every scheme divides the same mutations and the same expectation" {
    zcat "$READS" | awk 'NR % 10 == 1' >some.tsv
    total='{ count = share = 0
        for (name in at_) { count += name ~ /^mu_count.*_r$/ ? v(name) : 0; share += name ~ /^mu_exp.*_r$/ ? v(name) : 0 }
        print count, share }'
    for pairing in IMGT_V:IMGT_V_BY_{REGIONS,CODONS,SEGMENTS} IMGT_V:a=1-100,b=101-312 IMGT_VDJ:IMGT_VDJ_BY_REGIONS; do
        same "$(paste <(mutcount -r "${pairing%:*}" some.tsv | by_name "$total") \
            <(mutcount -r "${pairing#*:}" some.tsv | by_name "$total") |
            awk '$1 == $3 && ($2 - $4) ^ 2 < 1e-10' | wc -l)" 199
    done
}

@test "own boundaries come from a list or a table, and may not overlap" {
    tsv 'region start end' 'CDR 79 114' 'cdr 166 195' 'fwr 1 78' 'fwr 115 165' 'fwr 196 312' >own.tsv
    mutcount "$READS" >built_in.tsv
    mutcount -r own.tsv "$READS" | cmp - built_in.tsv
    refuses 2 overlap mutcount -r a=1-10,b=10-20 "$READS"
    refuses 2 'no file' mutcount -r IMGT_X "$READS"
    tsv 'region start end' 'a 0 9' >zero.tsv
    refuses 1 'line 2' mutcount -r zero.tsv "$READS"
}

@test "FWR4 starts with the junction's last codon" {
    # The germline has TGG GGC at columns 400-405.
    same "$(pair "$(changed 313=A 405=T)" | mutcount -r IMGT_VDJ_BY_REGIONS |
        columns mu_count_cdr3_r,mu_count_fwr4_s,mu_count_fwr3_r)" $'1\t1\t0'
}

@test "frequencies are counts over the positions read" {
    # CDR1 and CDR2 have 8 codons each.
    holds "abs($(pair "$(changed 79=C 82=NNN)" | mutcount --frequency | columns mu_freq_cdr_r) - 1 / 45) < 1e-8"
}

@test "classes say what a replacement is" {
    pair "$(changed 4=A 1=A)" >changes.tsv # V to M, Q to K
    same "$(counts --classes hydropathy changes.tsv)" '0 0 0 2'
    same "$(counts --classes charge changes.tsv)" '0 0 1 1'
    { tsv 'amino_acid class' && fold -w 1 <<<ACDEFGHIKLMNPQRSTVWY | sed 's/.*/&\t&/'; } >own.tsv
    same "$(counts --classes own.tsv changes.tsv)" '0 0 2 0'
    sed 's/^M\tM/M\tv/' own.tsv >cases.tsv
    same "$(counts --classes cases.tsv changes.tsv)" '0 0 1 1'
    sed -i '$d' own.tsv
    refuses 1 'Y has no class' mutcount --classes own.tsv changes.tsv
}

@test "the expected shares are the sums of shmpredict's rates, whatever the locus" {
    pair "$(germline | cut -c 1-312)" >pair.tsv
    # Sites 3 and 6 end the codons CAG and GTG: G to A is silent in the first, and any change in the second.
    rates=$(shmpredict -q -c sequence_alignment pair.tsv | by_name '
        NR == 4 { first = v("mutability") * v("sub_A") } NR == 7 { print first / v("mutability") }')
    for locus in IGH IGK; do
        holds "abs($(airrcat --set locus=$locus pair.tsv | mutcount -r a=1-3,b=4-6,c=7-312 |
            by_name '{ print v("mu_expected_a_s") / v("mu_expected_b_s") }') / $rates - 1) < 1e-4"
    done
}

@test "an edge is counted against its parent, in the parent's codon and context" {
    # CAG became CAT in the parent, so that CAC is silent. Against the germline it is a replacement.
    parent=$(changed 3=T 79=C 200=C 92=AGC) child=$(changed 3=C 79=C 200=C 92=AGC 81=T)
    tsv 'sequence_alignment parent_sequence germline_alignment' "$child $parent $(germline)" >edge.tsv
    same "$(counts edge.tsv)" '0 1 0 1'
    same "$(cut -f 1,2 edge.tsv | counts)" '0 1 0 1'
    pair "$child" "$parent" >direct.tsv
    mutcount -m HH_S5F direct.tsv | columns $EXPECTED >shares
    mutcount -m HH_S5F edge.tsv | columns $EXPECTED | agrees shares
    share() { mutcount "$1" | columns mu_expected_cdr_r; }
    pair "$child" >plain.tsv
    holds "abs($(share edge.tsv) - $(share direct.tsv)) < abs($(share plain.tsv) - $(share direct.tsv))"
}

@test "a chimera has no counts, and is counted" {
    tsv 'chimeric sequence_alignment germline_alignment' "T $(changed 3=A) $(germline)" "F $(changed 3=A) $(germline)" >reads.tsv
    same "$(counts --report report.tsv reads.tsv)" $'   \n0 0 0 1'
    grep -q 'skipped.*chimera.*1$' report.tsv
}

@test "totals need no model and no alignment" {
    same "$(pair "$(changed 3=A 4=A 79=NNN)" | mutcount --total | columns mu_count,mu_bases)" $'2\t285'
    same "$(pair ACGT ACGT | mutcount -q --total | columns mu_count,mu_freq)" $'\t'
}

@test "a wide model leaves out unread codons too, and keeps the germline as their context" {
    pair "$(germline)" | mutcount -m HH_OOF -r a=28-114,b=115-312 | columns mu_expected_a_r,mu_expected_b_s >by_region
    pair "$(changed "1=$(printf 'N%.0s' {1..27})")" | mutcount -m HH_OOF -r a=1-114,b=115-312 |
        columns mu_expected_a_r,mu_expected_b_s | cmp - by_region
    [ "$(pair "$(germline)" | mutcount -m HH_S5F -r a=28-114,b=115-312 | columns mu_expected_a_r,mu_expected_b_s)" != "$(<by_region)" ]
}

@test "strand bias counts at C and at G, and finds an excess at C" {
    pair "$(changed 1=G 7=A 10=T 3=A 2=G)" >biased.tsv
    same "$(mutcount --strand-bias biased.tsv | columns mu_count_c_r,mu_count_c_s,mu_count_g_r,mu_count_g_s)" $'2\t1\t0\t1'
    same "$(mutcount --strand-bias biased.tsv | selpdf | by_name '{ print v("region"), v("x"), v("n"), (v("baseline_sigma") > 0) }')" \
        "$(tsv 'c 3 4 1' 'g 1 4 0')"
}

@test "without a germline column the calls give one" {
    shmsim -a IGHV3-23 -a IGKV1-39 -c 20 >full.tsv
    sed '1s/germline_alignment/unused/' full.tsv >calls.tsv
    same "$(mutcount calls.tsv | columns $COUNTS,$EXPECTED)" "$(mutcount full.tsv | columns $COUNTS,$EXPECTED)"
    sed 's/IGKV1-39/IGKV9-99/g' calls.tsv | mutcount 2>err >/dev/null
    grep -q '20 rows.*v_call is not in the germline set' err
    sed '3,$s/IG.V[-0-9]*/IGHV9-99/g' calls.tsv | refuses 1 'built-in human set' mutcount
    same "$(shmsim -n 0 -a 'IGHV1-69*04' | cut -f 1,5 | sed 's/\*04//' | counts)" '0 0 0 0'
    tsv 'v_call j_call junction_length sequence_alignment' "IGHV3-11*05 IGHJ4*02 93 $(changed 408=G 411=A 405=T)" |
        mutcount -r IMGT_VDJ_BY_REGIONS >rebuilt.tsv
    same "$(columns mu_count_fwr4_r,mu_count_fwr4_s,mu_expected_cdr3_r rebuilt.tsv)" $'0\t1\t0'
}

@test "an empty germline is as good as no column, unless the table is of another species" {
    mutcount -q "$EXAMPLES/ighv1.tsv.gz" | columns $COUNTS,$EXPECTED >absent
    airrcat "$EXAMPLES/ighv1.tsv.gz" | mutcount -q | columns $COUNTS,$EXPECTED | cmp - absent
    mutcount -q "$READS" "$EXAMPLES/ighv1.tsv.gz" | columns $COUNTS,$EXPECTED | tail -n "$(wc -l <absent)" | cmp - absent
    own="IGHV9-99*01 $(germline) $(germline)"
    tsv 'v_call sequence_alignment germline_alignment' "$own" "$own" "IGHV9-99*01 $(germline) ~" "~ $(germline) ~" >mouse.tsv
    same "$(counts mouse.tsv)" $'0 0 0 0\n0 0 0 0\n   \n   '
    tsv "IGHV3-11*05 $(germline) ~" >>mouse.tsv
    refuses 1 'built-in human set' mutcount mouse.tsv
}

@test "ungapped or unaligned rows get no counts, and a table of them is refused" {
    read=$(germline)
    pair "${read//./}" "${read//./}" >ungapped.tsv
    pair "${read:0:200}${read:201}A" >shifted.tsv
    refuses 1 'not IMGT-gapped; pipe the table through vdjalign' mutcount -o out.tsv ungapped.tsv
    refuses 1 'not aligned; pipe the table through vdjalign' mutcount -o out.tsv shifted.tsv
    [ ! -e out.tsv ]
    same "$(pair "$read" | counts ungapped.tsv - shifted.tsv)" $'   \n0 0 0 0\n   '
}

@test "results do not depend on threads, chunks, instruction set or a second run" {
    mutcount -t 1 --frequency "$READS" >once.tsv
    IGSIEVE_ISA=portable IGSIEVE_CHUNK_BYTES=5000 mutcount -t 3 --frequency once.tsv | cmp - once.tsv
    same "$(head -n 1 once.tsv | mutcount)" "$(head -n 1 once.tsv)"
}

@test "the error score averages 0 for mutations, however many, and 1 for read errors" {
    mean='{ score += v("mu_error_score"); all += v("mu_count_cdr_r") + v("mu_count_cdr_s") + v("mu_count_fwr_r") + v("mu_count_fwr_s") }
        END { print score / all }'
    for options in '-n 4' '-n 60' '-n 10 --cdr 1 --fwr -2'; do
        # shellcheck disable=SC2086 # several options
        holds "abs($(shmsim -m HH_OOF -a IGHV3-23 -a IGHV1-69 -c 600 $options | mutcount | by_name "$mean")) < 0.1"
    done
    holds "abs($(vdjsim -q -n 1500 --mutation 0 --errors 0.01 | mutcount -q | by_name "$mean") - 1) < 0.15"
}

@test "under a model without hot spots the error score stays small" {
    { tsv 'kmer mutability A C G T' && printf '%s\t1\t1\t1\t1\t1\n' {A,C,G,T}{A,C,G,T}{A,C,G,T}{A,C,G,T}{A,C,G,T}; } >flat.tsv
    shmsim -m flat.tsv -a IGHV3-23 -c 200 -n 5 | mutcount -m flat.tsv |
        by_name '{ squares += v("mu_error_score") ^ 2 } END { exit !(squares / NR > 1 && squares / NR < 200) }'
}

@test "junction_length comes before the junction, where the two disagree" {
    vdjsim -q -n 50 --mutation 0.1 -f fasta | vdjalign -q >rep.tsv
    counted() { # with these columns, and every junction_length 21
        airrcat -c "sequence_alignment,germline_alignment,$1" rep.tsv | sed '1s/$/\tjunction_length/; 2,$s/$/\t21/' |
            mutcount -q --regions IMGT_VDJ | columns mu_count_cdr_r
    }
    same "$(counted v_call,junction)" "$(counted v_call)"
}
