# Shared by the tests of clones.

# pair_scores [FILE]: pairwise precision and recall of clone_id against the column `truth`.
pair_scores() {
    by_name '{
        true_pairs += in_truth[v("truth")]++
        if (v("clone_id") == "") next
        called += in_call[v("clone_id")]++
        both += in_both[v("truth"), v("clone_id")]++
    } END { print both / called " " both / true_pairs }' "$@"
}

# simulate_clones VDJSIM-OPTION...: reads whose true clone is in `truth`.
simulate_clones() {
    vdjsim "$@" | sed '1s/clone_id/truth/'
}

# partition [FILE]: clone_id renumbered by first appearance, on one line; - for none.
partition() {
    by_name '{ id = v("clone_id"); if (id != "" && !(id in n)) n[id] = ++count
        print id == "" ? "-" : n[id] }' "$@" | xargs
}

reverse_rows() {
    head -n 1 "$1" && tail -n +2 "$1" | tac
}
