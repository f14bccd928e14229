# A small simulator for the D filters' tests, written apart from vdjsim and from drefine's model.

# shellcheck disable=SC2034 # for the tests
GENE_A=GTATTACGATTTTTGGAGTGGTCATCAGACC
# shellcheck disable=SC2034
GENE_B=AGGCTACTGTCGTAGAACCAGCAGTTCAG
# shellcheck disable=SC2034
GENE_C=TGACCACGGTAACTCGTAGC

# simulate COUNT 'GENE:WEIGHT ...' [MUTATION RATE] [SEED]: a table of junctions. A gene may be "-".
simulate() {
    awk -v count="$1" -v genes="$2" -v rate="${3:-0}" -v state="${4:-1}" '
        function random() { state = state * 48271 % 2147483647; return state / 2147483647 }
        function below(n) { return int(random() * n) }
        function inserted(   n, text) {
            for (n = below(6) + below(6); n > 0; n--) text = text substr("AACCCGGGTT", below(10) + 1, 1)
            return text
        }
        function mirror(text,   i, out) {
            for (i = length(text); i > 0; i--) out = out substr("TGCA", index("ACGT", substr(text, i, 1)), 1)
            return out
        }
        function trim() { return random() < 0.1 ? -1 - below(2) : int(-4 * log(random())) }
        function mutated(text,   i, base) {
            for (i = 1; rate > 0 && (i += int(log(random()) / log(1 - rate))) <= length(text); i++) {
                base = substr("ACGTACG", index("ACGT", substr(text, i, 1)) + 1 + below(3), 1)
                text = substr(text, 1, i - 1) base substr(text, i + 1)
            }
            return text
        }
        BEGIN {
            split("TGTGCGAGAGA TGTGCAAAAGA TGTACCACAGA", v, " ")
            split("ACTACTTTGACTACTGG TGATGCTTTTGATATCTGG ATTACTACTACTACTACGGTATGGACGTCTGG", j, " ")
            n_genes = split(genes, entries, " ")
            for (i = 1; i <= n_genes; i++) {
                split(entries[i], parts, ":")
                d = parts[1]
                whole[i] = d == "-" ? "" : mirror(substr(d, 1, 2)) d mirror(substr(d, length(d) - 1))
                upto[i] = total += parts[2]
            }
            print "junction"
            while (count-- > 0) {
                pick = random() * total
                for (i = 1; upto[i] < pick; i++) continue
                left = trim() + 2
                d = substr(whole[i], left + 1, length(whole[i]) - left - trim() - 2)
                print mutated(substr(v[below(3) + 1], 1, 11 - below(5)) inserted() d inserted() \
                    substr(j[below(3) + 1], below(9) + 1))
            }
        }'
}

mining_d() {
    kmercount --top 600 "$1" | dextend "$1" | dmerge -q "$1"
}

# sorted SEQUENCE...: one on each line.
sorted() {
    printf '%s\n' "$@" | sort
}
