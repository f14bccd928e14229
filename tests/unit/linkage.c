/* Complete linkage against a search of all pairs at every step. */
#include "unit.h"

#include "base/threads.h"
#include "stats/linkage.h"
#include "stats/random.h"

enum { MOST = 60 };

TEST(merges_follow_the_definition_and_its_rule_for_ties)
{
    gsl_rng *generator = random_new(1);
    for (size_t trial = 0; trial < 200; trial++) {
        size_t count = 1 + trial % MOST;
        float square[MOST][MOST], triangle[MOST * MOST];
        uint32_t node_of[MOST];
        for (size_t i = 0; i < count; i++) {
            node_of[i] = (uint32_t)i;
            for (size_t j = 0; j < i; j++)
                triangle[pair_index(count, i, j)] = square[i][j] = square[j][i] =
                    (float)gsl_rng_uniform_int(generator, 2 + trial / 4);
        }
        threads_set(1 + trial % 3);
        Dendrogram tree = link_complete(triangle, count);
        for (size_t node = count; node < 2 * count - 1; node++) {
            size_t kept = 0, gone = 0;
            float least = INFINITY;
            for (size_t i = 0; i < count; i++)
                for (size_t j = i + 1; j < count; j++)
                    if (square[i][j] < least) {
                        least = square[i][j];
                        kept = i;
                        gone = j;
                    }
            assert_near(tree.nodes[node].height, least, 0);
            assert_int_equal(tree.nodes[node].left, MIN(node_of[kept], node_of[gone]));
            assert_int_equal(tree.nodes[node].right, MAX(node_of[kept], node_of[gone]));
            node_of[kept] = (uint32_t)node;
            for (size_t i = 0; i < count; i++) {
                if (i != kept && i != gone)
                    square[kept][i] = square[i][kept] = fmaxf(square[kept][i], square[gone][i]);
                square[gone][i] = square[i][gone] = INFINITY;
            }
        }
        dendrogram_free(&tree);
    }
    gsl_rng_free(generator);
}

TEST(a_cut_keeps_merges_at_its_height_and_newick_quotes_odd_labels)
{
    Dendrogram tree = link_complete((float[]){0.05F, 0.25F, 0.125F}, 3);
    uint32_t cluster[3];
    assert_int_equal(dendrogram_cut(&tree, 0.05, cluster), 2);
    assert_memory_equal(cluster, ((uint32_t[]){1, 1, 0}), sizeof cluster);
    Buf text = {0};
    dendrogram_newick(&tree, (Str[]){STR("a"), STR("b's"), STR("c:1")}, &text);
    assert_string_equal(buf_cstring(&text), "('c:1':0.125,(a:0.025,'b''s':0.025):0.1);\n");
    buf_free(&text);
    dendrogram_free(&tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merges_follow_the_definition_and_its_rule_for_ties),
        cmocka_unit_test(a_cut_keeps_merges_at_its_height_and_newick_quotes_odd_labels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
