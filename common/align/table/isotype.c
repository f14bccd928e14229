/* A heavy chain's class and subclass, from its constant bases or from what a table says of them. */
#include "align/table/earlier.h"

static Isotype isotype_of_name(Str name)
{
    for (size_t i = 0; i + 3 <= name.len; i++) {
        if (!str_equal_nocase(str_slice(name, i, i + 2), STR("IG")))
            continue;
        size_t at = i + 2 + (ascii_upper(name.at[i + 2]) == 'H'), end = at + 1;
        if (at == name.len || !strchr("MDGAE", ascii_upper(name.at[at])))
            continue;
        while (end < name.len &&
               (ascii_digit(name.at[end]) || (end > at + 1 && ascii_letter(name.at[end]))))
            end++;
        return (Isotype){ascii_upper(name.at[at]), {name.at + at + 1, end - at - 1}};
    }
    return (Isotype){0};
}

/* Narrows what the first `count` agreed on. */
static Isotype agree(Isotype agreed, size_t count, Isotype next)
{
    if (!count)
        return next;
    if (agreed.letter != next.letter)
        return (Isotype){0};
    return str_equal(agreed.subclass, next.subclass) ? agreed : (Isotype){agreed.letter};
}

static Isotype isotype_of_match(const CMatch *match)
{
    Isotype agreed = {0};
    for (size_t i = 0; i < match->calls.len; i++)
        agreed = agree(agreed, i, isotype_of_name(match->calls.at[i]->gene));
    /* The built-in genes lack IGHG4, and other species' subclasses are not ours. */
    if (agreed.letter && match->calls.at[0]->built_in &&
        (match->counts.mismatches ||
         (agreed.letter == 'G' && match->counts.compared < ALIGN.constant.igg_bases)))
        agreed.subclass.len = 0;
    return agreed;
}

/* What a list of names such as "IGHG1*01,IGHG2*02", "IgG_primer" or "Human-IGHM" agrees on. */
static Isotype isotype_of_names(Str names)
{
    Isotype agreed = {0};
    size_t count = 0;
    for (Isotype next; (next = isotype_of_name(names)).letter;) {
        agreed = agree(agreed, count++, next);
        names =
            str_slice(names, (size_t)(next.subclass.at - names.at) + next.subclass.len, names.len);
    }
    return agreed;
}

/* Whether the primer's 3' bases, which decide where it binds, lie on the gene. */
static bool anneals(Str primer, Str gene)
{
    enum { BASES = 16, MISMATCHES = 1 };
    for (size_t start = 0; primer.len >= BASES && start + BASES <= gene.len; start++) {
        int wrong = 0;
        for (size_t i = 0; i < BASES && wrong <= MISMATCHES; i++)
            wrong += !(base_set(base_complement(primer.at[primer.len - 1 - i])) &
                       base_set(gene.at[start + i]));
        if (wrong <= MISMATCHES)
            return true;
    }
    return false;
}

/* From a constant primer's name, or its antisense bases in IUPAC letters. */
static Isotype isotype_of_primer(Str primer, AlleleList constant_genes)
{
    Isotype agreed = isotype_of_name(primer);
    if (agreed.letter)
        return (Isotype){agreed.letter};
    for (size_t i = 0, count = 0; i < constant_genes.len && primer.len; i++)
        if (anneals(primer, str_slice(constant_genes.at[i]->bases, 0, MAX_TARGET)))
            agreed = agree(agreed, count++, isotype_of_name(constant_genes.at[i]->gene));
    return (Isotype){agreed.letter};
}

Isotype best_isotype(const EarlierColumns *columns, const Row *row, const CMatch *match,
                     AlleleList constant_genes)
{
    Isotype best = isotype_of_match(match);
    /* Once there is a subclass column, it says all that c_call could. */
    Isotype called = isotype_of_names(row_text(row, columns->c_call));
    const Isotype told[] = {isotype_of_names(row_text(row, columns->subclass)),
                            isotype_of_names(row_text(row, columns->isotype)),
                            columns->subclass == NO_COLUMN ? called : (Isotype){called.letter}};
    for (size_t i = 0; i < COUNT_OF(told); i++)
        if (!best.letter || (told[i].letter == best.letter && !best.subclass.len))
            best = told[i];
    return best.letter ? best : isotype_of_primer(row_text(row, columns->c_primer), constant_genes);
}
