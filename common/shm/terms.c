/* The terms of the log-linear model. A stored model lists its weights in this order, so changing
 * the terms needs a new format version. */
#include "shm/loglinear.h"

#include "seq/imgt.h"
#include "shm/shm.h"

/* What a word is crossed with. A triplet is the bases at -2 to 0, or at -1 to +1. */
typedef enum { ALONE, STRONG_OR_WEAK, CENTRE, UPSTREAM_TRIPLET, CENTRAL_TRIPLET } Cross;

static const unsigned CROSS_VALUES[] = {1, 2, 4, 64, 64};

/* A word of `span` bases is read at each start from `first` to `last`, counted from the centre. */
typedef struct {
    int span, first, last;
    Cross cross;
    bool oriented;   /* read on the strand whose centre is A or C, so that both share a weight */
    bool off_centre; /* leaves out the words that cover the centre */
    bool anywhere;   /* a word has one weight, wherever it starts */
    bool wobbly;     /* skips every third base of 8, in which related genes differ most */
} WordForm;

/* Words that may lie anywhere tell which stretch of a V gene the context is like. */
static const WordForm WORDS[] = {{1, 0, 0},
                                 {2, -1, 0},
                                 {2, -1, 0, .oriented = true},
                                 {3, -2, 0},
                                 {3, -2, 0, .oriented = true},
                                 {4, -3, 0, .oriented = true},
                                 {5, -2, -2},
                                 {5, -2, -2, .oriented = true},
                                 {1, -10, 10, CENTRE, .off_centre = true},
                                 {1, -10, 10, STRONG_OR_WEAK, .oriented = true, .off_centre = true},
                                 {2, -7, 6, CENTRE, .off_centre = true},
                                 {2, -7, 6, STRONG_OR_WEAK, .oriented = true, .off_centre = true},
                                 {3, -6, 4, STRONG_OR_WEAK, .off_centre = true},
                                 {3, -6, 4, STRONG_OR_WEAK, .oriented = true, .off_centre = true},
                                 {1, -5, 5, UPSTREAM_TRIPLET, .oriented = true, .off_centre = true},
                                 {1, -5, 5, CENTRAL_TRIPLET, .oriented = true, .off_centre = true},
                                 {3, -10, 8, STRONG_OR_WEAK, .oriented = true, .anywhere = true},
                                 {6, -10, 5, .anywhere = true},
                                 {8, -10, 3, .anywhere = true, .wobbly = true}};

/* Bins of `size` positions, laid out `shifts` times, each moved on by size / shifts. */
typedef struct {
    unsigned size, shifts;
    Cross cross;
} BinForm;

static const BinForm BINS[] = {{24, 4}, {6, 3}, {1, 1}, {1, 1, CENTRE}, {12, 2, STRONG_OR_WEAK}};

static inline bool word_is_skipped(const WordForm *form, int start)
{
    return form->off_centre && start <= 0 && start + form->span > 0;
}

static inline unsigned word_table_size(const WordForm *form)
{
    return CROSS_VALUES[form->cross] << 2 * (form->wobbly ? 6 : form->span);
}

static inline unsigned bin_table_size(const BinForm *form)
{
    return CROSS_VALUES[form->cross] * (IMGT_FWR3_END / form->size + 2);
}

static void add_group(TermLayout *layout, size_t terms, size_t per_site, float prior_sd)
{
    layout->n_terms += terms;
    layout->per_site += per_site;
    layout->prior_sd[layout->n_groups] = prior_sd;
    layout->group_end[layout->n_groups++] = layout->n_terms;
}

TermLayout term_layout(void)
{
    TermLayout layout = {.n_terms = FIRST_CENTRE_TERM};
    for (const WordForm *form = WORDS; form < WORDS + COUNT_OF(WORDS); form++) {
        bool flanking = form->off_centre || form->anywhere;
        size_t starts = 0;
        for (int start = form->first; start <= form->last; start++)
            starts += !word_is_skipped(form, start);
        add_group(&layout, word_table_size(form) * (form->anywhere ? 1 : starts), starts,
                  form == WORDS ? SHM.centre_sd
                  : flanking    ? SHM.flanking_sd
                                : SHM.central_sd);
    }
    layout.sequence_per_site = layout.per_site;
    for (const BinForm *form = BINS; form < BINS + COUNT_OF(BINS); form++)
        add_group(&layout, (size_t)bin_table_size(form) * form->shifts, form->shifts,
                  SHM.position_sd);
    return layout;
}

/* Two bits for each base of the context, the first lowest. */
typedef struct {
    uint64_t bases, unknown;
} PackedContext;

static inline unsigned bits_at(uint64_t bits, int start, int span)
{
    return (unsigned)(bits >> 2 * (SHM_FLANK + start)) & ((1U << 2 * span) - 1);
}

static inline unsigned cross_value(uint64_t bases, Cross cross)
{
    unsigned centre = bits_at(bases, 0, 1);
    switch (cross) {
    case STRONG_OR_WEAK:
        return (centre ^ centre >> 1) & 1;
    case CENTRE:
        return centre;
    case UPSTREAM_TRIPLET:
        return bits_at(bases, -2, 3);
    case CENTRAL_TRIPLET:
        return bits_at(bases, -1, 3);
    default:
        return 0;
    }
}

static inline unsigned word_term(const WordForm *form, PackedContext strand, int start,
                                 unsigned table)
{
    unsigned word = bits_at(strand.bases, start, form->span);
    if (form->wobbly)
        word = (word & 0xf) | (word >> 2 & 0xf0) | (word >> 4 & 0xf00);
    unsigned unknown = bits_at(strand.unknown, start, form->span);
    if (form->cross >= UPSTREAM_TRIPLET)
        unknown |= cross_value(strand.unknown, form->cross);
    unsigned term =
        table + word * CROSS_VALUES[form->cross] + cross_value(strand.bases, form->cross);
    return unknown ? ABSENT_TERM : term;
}

/* The loops are unrolled so that every shift and offset becomes a constant. */
static inline __attribute__((always_inline)) void
fill_terms(PackedContext forward, PackedContext oriented, unsigned position, uint16_t *terms)
{
    unsigned table = FIRST_CENTRE_TERM;
#pragma GCC unroll 32
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        const WordForm *form = &WORDS[i];
#pragma GCC unroll 21
        for (int start = -SHM_FLANK; start <= SHM_FLANK; start++) {
            if (start < form->first || start > form->last || word_is_skipped(form, start))
                continue;
            *terms++ = (uint16_t)word_term(form, form->oriented ? oriented : forward, start, table);
            table += form->anywhere && start < form->last ? 0 : word_table_size(form);
        }
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < COUNT_OF(BINS); i++) {
        const BinForm *form = &BINS[i];
        for (unsigned shift = 0; shift < form->shifts; shift++) {
            unsigned bin = (position + shift * form->size / form->shifts) / form->size;
            unsigned term =
                bin * CROSS_VALUES[form->cross] + cross_value(forward.bases, form->cross);
            *terms++ = (uint16_t)(position ? table + term : ABSENT_TERM);
            table += bin_table_size(form);
        }
    }
}

uint32_t site_terms(const ShmSite *site, uint16_t *terms)
{
    PackedContext forward = {0}, reverse = {0};
    for (int i = 0; i < SHM_CONTEXT; i++) {
        uint64_t base = site->bases[i] & 3U, unknown = site->bases[i] >> 2;
        forward.bases |= base << 2 * i;
        forward.unknown |= unknown << 2 * i;
        reverse.bases = reverse.bases << 2 | code_complement((unsigned)base);
        reverse.unknown = reverse.unknown << 2 | unknown;
    }
    PackedContext oriented = site->bases[SHM_FLANK] >= BASE_G ? reverse : forward;
    if (forward.unknown) /* without one, the usual case, the tests for unknown bases fold away */
        fill_terms(forward, oriented, site->imgt_position, terms);
    else
        fill_terms((PackedContext){forward.bases}, (PackedContext){oriented.bases},
                   site->imgt_position, terms);
    enum { SPAN = 2 * WORD_FLANK + 1 };
    return bits_at(forward.unknown, -WORD_FLANK, SPAN) ? UNKNOWN_15MER
                                                       : bits_at(forward.bases, -WORD_FLANK, SPAN);
}

void term_bases(unsigned centre, uint32_t *bases)
{
    for (const WordForm *form = WORDS; form < WORDS + COUNT_OF(WORDS); form++) {
        int direction = form->oriented && centre >= BASE_G ? -1 : 1;
        int triplet = form->cross == UPSTREAM_TRIPLET ? -2 : -1;
        for (int start = form->first; start <= form->last; start++) {
            if (word_is_skipped(form, start))
                continue;
            uint32_t bits = 0;
            for (int place = 0; place < SHM_CONTEXT; place++) {
                int at = direction * (place - SHM_FLANK), i = at - start;
                bool in_word = i >= 0 && i < form->span && !(form->wobbly && i % 3 == 2);
                bool in_triplet =
                    form->cross >= UPSTREAM_TRIPLET && at >= triplet && at < triplet + 3;
                bits |= (uint32_t)(in_word || in_triplet) << place;
            }
            *bases++ = bits;
        }
    }
}
