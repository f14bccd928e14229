# The findings of DeepSHM, from the example that follows the paper, on the paper's sites.
load ../helpers
load ../points

setup_file() {
    need_shared
    cd "$BATS_FILE_TMPDIR" || return
    make -s -f "$SOURCE/examples/interpret/Makefile" SITES="$SHARED/data/shm/tang_oof.sites.tsv.gz" tables
}

setup() {
    set -o pipefail
    cd "$BATS_FILE_TMPDIR" || return
}

@test "WWRCT is the hottest context, and WAT is above WAV" {
    same "$(by_name '{ printf "%s %d %.3f\n", v("context2"), v("sites2"), v("mean2") }' contexts.tsv | sed -n 1,3p | xargs)" \
        'SWR[C]T 546 0.197 WWR[C]V 418 0.147 SWR[C]V 993 0.093'
    same "$(by_name 'v("fdr") < 1e-20 && v("auc") > 0.65 { print v("context1") }' contexts.tsv |
        grep -cxF -e 'WWR[C]T' -e 'W[A]T')" 4
}

@test "they stay so when a position's alleles count as one" {
    shmmotif --compare WWRCT,SWRCV --compare WAT,WAV "$SHARED/data/shm/tang_oof.sites.tsv.gz" |
        by_name 'v("fdr") < 0.001 { passed++ } END { exit passed != 2 }'
}

@test "the network has learnt those contexts too" {
    shmmotif --value prediction --compare WWRCT,SWRCT,WWRCV,SWRCV --compare WAT,WAV attributions.tsv |
        by_name 'v("fdr") < 1e-10 { passed++ } END { exit passed != 7 }'
}

@test "each kind of hotspot has motifs, and the largest that raise mutability hold GC and TA" {
    same "$(by_name 'v("motif") ~ /up_1$/ && v("offset") ~ /^(-1|0|1)$/ {
            for (i = 1; i <= 4; i++) if (v(substr("ACGT", i, 1)) > 0.5) word[v("context")] = word[v("context")] substr("ACGT", i, 1)
        } END { print word["WR[C]"] ~ /^GC/, word["[G]YW"] ~ /GC$/, word["W[A]"] ~ /^TA/, word["[T]W"] ~ /TA$/ }' motifs.tsv)" \
        "$(tsv '1 1 1 1')"
    holds "$(columns members motifs.tsv | sort -n | sed -n 1p) >= 10"
}

@test "flanking G lowers mutability, in the data and in the network" {
    read -r attribution r < <(by_name 'v("base") == "G" { print v("attribution"), v("r") }' flanks.tsv)
    holds "$attribution < 0 && abs($r + 0.218) < 0.005"
    by_name 'v("motif") ~ /down/ && v("G") > 0.9 && abs(v("offset")) > 2 && v("weight_G") < -0.05 { found++ }
        END { exit found < 5 }' motifs.tsv
}

@test "T goes to G at IMGT 21 and 45 in IGHV3, which raises the G4 score" {
    same "$(by_name 'v("base") == "T" && v("mutations") > 50 && v("share_to_G") > 2.5 * v("usual_share") &&
        v("g4_change") > 0.15 { print v("family"), v("imgt_position"), v("sites") }' g4.tsv | xargs)" \
        'IGHV3 21 29 IGHV3 45 28'
}

@test "each base's five clusters run from cold to hot" {
    by_name '{ base = v("base"); clusters[base]++; frequency = v("frequency") + 0
            if (!(base in low) || frequency < low[base]) low[base] = frequency
            if (frequency > high[base]) high[base] = frequency }
        END { for (base in low) good += clusters[base] == 5 && high[base] > 3 * low[base]; exit good != 4 }' clusters.tsv
    same "$(columns motif logos.tsv | uniq | wc -l)" 20
}

@test "transitions lead each base's substitutions" {
    same "$(by_name 'v("share") > 0.45 && v("r") != "" { print v("from") v("to") }' substitutions.tsv | xargs)" 'AG CT GA TC'
}

@test "on encodings, the cost is R's and the map keeps neighbours as well as Rtsne's" {
    need_program Rscript
    Rscript -e 'library(Rtsne)' || skip 'Rtsne is not installed'
    airrcat -c "$(head -n 1 encodings.tsv | grep -o 'enc_[0-9]*' | paste -sd ,)" encodings.tsv |
        awk 'NR % 12 == 1 && !seen[$0]++' | pamcluster | tsnemap >sample.tsv
    read -r cost ours theirs < <(Rscript "$SOURCE/tests/real/explain.R" sample.tsv)
    echo "R's cost $cost; neighbours kept $ours against $theirs"
    holds "abs($(total_cost sample.tsv) / $cost - 1) < 1e-6 && $ours > $theirs - 0.02"
}
