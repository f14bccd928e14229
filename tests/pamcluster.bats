load helpers
load points

@test "a small table, worked by hand" {
    tsv 'name x y' 'a 0 0' 'b 1 0' 'c 3 0' 'd 10 100' 'b2 1 -0' 'e 4 ~' >in.tsv
    same "$(pamcluster -k 2 in.tsv 2>err | columns name,cluster,medoid,medoid_distance)" \
        "$(tsv 'a 1 F 0.05' 'b 1 T 0' 'c 1 F 0.1' 'd 2 T 0' 'b2 1 F 0' 'e ~ ~ ~')"
    grep -q 'using the columns x,y' err
    grep -q 'a value is missing' err
}

@test "costs are those of cluster::pam in R, with repeated rows" {
    blobs 600 4 9 >distinct.tsv
    { cat distinct.tsv && sed -n '2,101{p;p}' distinct.tsv; } >in.tsv
    for expected in 1:232.143760 4:83.337549 13:28.451923; do
        holds "abs($(pamcluster -k "${expected%:*}" in.tsv | total_cost) - ${expected#*:}) < 1e-4"
    done
}

@test "planted clusters are found, on any CPU and in any row order" {
    blobs 700 24 5 >in.tsv
    pamcluster in.tsv >out.tsv
    same "$(columns kind,cluster out.tsv | sort -u | wc -l) $(columns cluster out.tsv | sort -u | wc -l)" '5 5'
    { head -n 1 in.tsv && sed 1d in.tsv | tac; } | IGSIEVE_ISA=portable pamcluster -t 3 | sort |
        cmp - <(sort out.tsv)
}

@test "each group is clustered as if it stood alone" {
    blobs 200 3 2 >in.tsv
    pamcluster -b kind in.tsv | grep -v ^k0 | cmp - <(grep -v ^k0 in.tsv | pamcluster)
}

@test "its own output is clustered as its input was" {
    blobs 50 3 2 | sed '1s/enc_/x/g' | pamcluster -q >once.tsv
    pamcluster -q once.tsv | cmp - once.tsv
}

@test "too few rows, constant columns and huge values" {
    same "$(tsv 'x y' '1e308 7' '-1e308 7' '1e308 7' | pamcluster 2>err | columns cluster,medoid_distance)" \
        "$(tsv '1 0' '2 0' '1 0')"
    grep -q 'fewer than 5 distinct rows' err
}

@test "bad columns, bad numbers and too many rows are refused" {
    tsv 'x y z' '1 2 ~' '2 3x ~' '3 4 ~' >in.tsv
    refuses 1 'line 3' pamcluster in.tsv
    refuses 1 'check --columns' pamcluster -c 'w*' in.tsv
    refuses 1 'every row lacks a value' pamcluster -c x,z in.tsv
    { echo x && seq 65537; } >many.tsv
    refuses 1 'more than 65536 distinct rows' pamcluster many.tsv
}
