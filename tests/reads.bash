# What the tests of pairmerge, readtrim, umiconsensus and vdjalign share.
# shellcheck disable=SC2016,SC2034 # awk programs, for the tests

# awk functions: random bases, the reverse complement, a run of one letter, and one base changed.
BASES='
    BEGIN { srand('"${SEED:-1}"') }
    function random(n,  s) { while (n-- > 0) s = s substr("ACGT", 1 + int(rand() * 4), 1); return s }
    function turn(s,  i, t) {
        for (i = length(s); i; i--) t = t substr("TGCAN", index("ACGTN", substr(s, i, 1)), 1)
        return t
    }
    function run(letter, n,  s) { s = sprintf("%" n "s", ""); gsub(/ /, letter, s); return s }
    function put(s, at, text) { return substr(s, 1, at - 1) text substr(s, at + 1) }
    function change(s, at) { return put(s, at, substr(s, at, 1) == "A" ? "C" : "A") }
'

# reported NAME [FILE]: that row's value in a --report table.
reported() {
    by_name "v(\"name\") == \"$1\" { print v(\"value\") }" "${2:-report.tsv}"
}

# score_molecules TRUTH [FILE]: the rows for each of vdjsim's molecules, and the share of those that
# come out with every base from the V primer to the end of J, and with no error.
score_molecules() {
    by_name '
        BEGIN {
            getline header <"'"$1"'"
            for (i = split(header, names, "\t"); i; i--) truth[names[i]] = i
            while ((getline <"'"$1"'") > 0)
                if ($truth["antibody"] == "T") { wanted[$1] = substr($truth["sequence"], 23); molecules++ }
        }
        { name = v("sequence_id"); sub(/\..*/, "", name); rows++ }
        name in wanted && index(v("sequence"), wanted[name]) { exact++; delete wanted[name] }
        END { print rows / molecules, exact / molecules }' "${2:--}"
}

# primed TABLE: overwrites the first 22 bases of each read with its family's commonest.
primed() {
    columns v_call,sequence "$1" | awk -F '\t' '
        { family[NR] = substr($1, 1, 5); read[NR] = $2; start = substr($2, 1, 22)
          if (++seen[family[NR], start] > most[family[NR]]) { most[family[NR]]++; primer[family[NR]] = start } }
        END { for (i = 1; i <= NR; i++) print ">r" i "\n" primer[family[i]] substr(read[i], 23) }'
}
