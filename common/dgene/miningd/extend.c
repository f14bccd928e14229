#include "dgene/miningd/miningd.h"

#include "seq/bases.h"

#include <gsl/gsl_sf_erf.h>
#include <math.h>

/* The natural logarithm of the p-value of 3 or 4 counts against equal shares. */
static double log_p_uniform(const double *counts, size_t categories)
{
    double total = 0, squares = 0;
    for (size_t i = 0; i < categories; i++) {
        total += counts[i];
        squares += counts[i] * counts[i];
    }
    double half_chi_square = total > 0 ? (squares * (double)categories / total - total) / 2 : 0;
    if (half_chi_square <= 0)
        return 0;
    if (categories == 3)
        return -half_chi_square;
    /* With 3 degrees of freedom, p = erfc(r) + 2 r exp(-r^2) / sqrt(pi) at r^2 = chi^2 / 2. */
    double root = sqrt(half_chi_square);
    return log(M_2_SQRTPI * root + exp(gsl_sf_log_erfc(root) + half_chi_square)) - half_chi_square;
}

size_t fewest_cdr3s(ExtensionRule rule)
{
    double unanimous[4] = {1};
    while (log_p_uniform(unanimous, 4) >= log(rule.pvalue))
        unanimous[0]++;
    return (size_t)unanimous[0];
}

/* The tests of the four one-base extensions on one side. */
typedef struct {
    Side side;
    char commonest, runner_up;
    double log_p;
    bool rejects, branches;
} Test;

static Test test_side(const Cdr3Index *index, ExtensionRule rule, NextBases neighbours, Side side)
{
    double scale = rule.depth ? fmin(1, (double)rule.depth / (double)index_size(index)) : 1;
    const uint32_t *cdr3s = neighbours.cdr3s[side];
    double ranked[4];
    char letters[4];
    for (unsigned base = 0; base < 4; base++) {
        unsigned rank = 0;
        for (unsigned other = 0; other < 4; other++)
            rank += cdr3s[other] > cdr3s[base] || (cdr3s[other] == cdr3s[base] && other < base);
        ranked[rank] = scale * cdr3s[base];
        letters[rank] = BASE_LETTERS[base];
    }
    double log_p = log_p_uniform(ranked, 4), threshold = log(rule.pvalue);
    return (Test){side,  letters[0],        letters[1],
                  log_p, log_p < threshold, log_p_uniform(ranked + 1, 3) < threshold};
}

static Test next_step(Cdr3Index *index, ExtensionRule rule, Str string)
{
    NextBases neighbours = index_neighbours(index, string);
    Test left = test_side(index, rule, neighbours, LEFT);
    Test right = test_side(index, rule, neighbours, RIGHT);
    return left.log_p < right.log_p ? left : right;
}

/* `room` has MAX_CDR3 bytes, which is enough for a string that some CDR3 holds. */
static Str with_base(Str string, Side side, char base, char *room)
{
    memmove(room + (side == LEFT), string.at, string.len);
    room[side == LEFT ? 0 : string.len] = base;
    return (Str){room, string.len + 1};
}

/* Drops end bases that the rest of the string would not have been extended by. */
static Str shrink(Cdr3Index *index, ExtensionRule rule, Str string, size_t shortest)
{
    for (size_t before = 0; before != string.len;) {
        before = string.len;
        for (Side side = LEFT; side <= RIGHT && string.len > shortest; side++) {
            Str rest = {string.at + (side == LEFT), string.len - 1};
            Test test = test_side(index, rule, index_neighbours(index, rest), side);
            if (!test.rejects || test.commonest != string.at[side == LEFT ? 0 : rest.len])
                string = rest;
        }
    }
    return string;
}

void extend_seed(Cdr3Index *index, ExtensionRule rule, Str seed, Dict *extensions)
{
    Dict reached = {0}; /* also the queue */
    dict_add(&reached, seed);
    for (size_t i = 0; i < reached.keys.len; i++) {
        Str string = reached.keys.at[i];
        Test step = next_step(index, rule, string);
        if (!step.rejects) {
            dict_add(extensions, shrink(index, rule, string, seed.len));
            continue;
        }
        char room[MAX_CDR3];
        dict_add(&reached, with_base(string, step.side, step.commonest, room));
        if (step.branches)
            dict_add(&reached, with_base(string, step.side, step.runner_up, room));
    }
    dict_free(&reached);
}

Str extend_unbranched(Cdr3Index *index, ExtensionRule rule, Str seed, Arena *arena)
{
    char room[MAX_CDR3];
    Str string = seed;
    for (Test step; (step = next_step(index, rule, string)).rejects;)
        string = with_base(string, step.side, step.commonest, room);
    return str_keep(arena, shrink(index, rule, string, seed.len));
}
