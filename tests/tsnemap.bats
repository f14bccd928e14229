load helpers
load points

# strangers: how many rows on stdin have a row of another kind as their nearest on the map.
strangers() {
    by_name '{ kind[NR] = v("kind"); x[NR] = v("tsne_1"); y[NR] = v("tsne_2") }
        END {
            for (i = 2; i <= NR; i++) {
                least = 1e30
                for (j = 2; j <= NR; j++) {
                    apart = (x[i] - x[j]) ^ 2 + (y[i] - y[j]) ^ 2
                    if (j != i && apart < least) { least = apart; nearest = j }
                }
                wrong += kind[nearest] != kind[i]
            }
            print wrong
        }'
}

@test "planted clusters stay apart, among few rows or many" {
    same "$(blobs 12 10 2 | tsnemap -q | strangers)" 0
    same "$(blobs 600 10 12 | tsnemap | strangers)" 0
}

@test "a curve stays in one piece" {
    awk 'BEGIN { print "x\ty\tz"; for (i = 0; i < 200; i++) print cos(i / 20) "\t" sin(i / 20) "\t" i / 50 }' |
        tsnemap -q | by_name '
            NR > 2 { step = sqrt((v("tsne_1") - x) ^ 2 + (v("tsne_2") - y) ^ 2); sum += step }
            step > most { most = step }
            { x = v("tsne_1"); y = v("tsne_2") }
            END { exit !(most < 3 * sum / 199) }'
}

@test "the map depends on the seed, and not on threads, CPU or row order" {
    blobs 700 5 3 >in.tsv
    tsnemap -t 1 --iterations 60 in.tsv | sort >one
    { head -n 1 in.tsv && sed 1d in.tsv | tac; } | IGSIEVE_ISA=portable tsnemap -t 3 --iterations 60 | sort | cmp - one
    tsnemap --seed 2 --iterations 60 in.tsv | sort >two
    run ! cmp -s one two
}

@test "groups that are mapped side by side get the maps that they get alone" {
    blobs 300 4 5 >in.tsv
    tsnemap -q -t 3 -b kind --iterations 60 in.tsv | grep '^k2' >together
    grep -E '^(kind|k2)' in.tsv | tsnemap -q -t 1 --iterations 60 | sed 1d | cmp - together
}

@test "--scale keeps a column in large units from hiding the others" {
    blobs 200 8 4 | awk -v OFS='\t' '{ print $0, NR == 1 ? "enc_9" : NR * 7919 % 1009 * 1000 }' >in.tsv
    holds "$(tsnemap in.tsv | strangers) > 50 && $(tsnemap --scale in.tsv | strangers) == 0"
}

@test "equal rows share a place, and tiny groups and incomplete rows are answered" {
    tsv 'g x' 'a 1' 'b 1' 'b 2' 'b 1' 'b ~' 'c 1' 'c 2' 'c 3' | tsnemap -b g 2>err | columns tsne_1,tsne_2 >out
    same "$(sed -n '1p;5p' out)" "$(tsv '0 0' '~ ~')"
    same "$(sed -n 2p out)" "$(sed -n 4p out)"
    same "$(sort -u out | wc -l)" 7
    grep -q 'too few distinct rows for perplexity 30' err
}

@test "a far outlier and points that are all equally far apart get places" {
    same "$({ blobs 150 2 1 && tsv 'k0 1e9 1e9'; } | tsnemap | columns tsne_1,tsne_2 | sort -u | wc -l)" 151
    awk 'BEGIN { for (i = 0; i <= 40; i++) for (j = 1; j <= 40; j++)
        printf "%s%s", i ? i == j : "enc_" j, j < 40 ? "\t" : "\n" }' | tsnemap -q >out.tsv
    same "$(columns tsne_1 out.tsv | grep -c .)" 40
}
