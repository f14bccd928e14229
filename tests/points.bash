# blobs ROWS COLUMNS KINDS: a table of `kind` and enc_1 ..., scattered about a centre for each kind.
# It has its own generator, so that every awk makes the same table.
blobs() {
    awk -v rows="$1" -v width="$2" -v kinds="$3" -v OFS='\t' '
        function draw() { return (state = state * 16807 % 2147483647) / 2147483647 }
        BEGIN {
            state = 12345
            line = "kind"
            for (d = 1; d <= width; d++) {
                line = line OFS "enc_" d
                for (kind = 0; kind < kinds; kind++) centre[kind, d] = 8 * draw()
            }
            print line
            for (row = 0; row < rows; row++) {
                kind = row % kinds
                line = "k" kind
                for (d = 1; d <= width; d++) line = line OFS centre[kind, d] + draw() + draw()
                print line
            }
        }'
}

total_cost() {
    by_name '{ cost += v("medoid_distance") } END { printf "%.6f\n", cost }' "$@"
}
