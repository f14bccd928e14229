#include "clone/tree/sample.h"

/* The row's cell, unless that already has a row of this chain; otherwise a new observation.
 * `of_cell` is by the cells' numbers in the dict. */
static Observation *observation_for(CloneSample *sample, const Member *member, size_t chain,
                                    uint32_t *of_cell)
{
    if (member->cell && sample->n_chains > 1) {
        size_t known = sample->dict.keys.len;
        Str key = {(const char *)&member->cell, sizeof member->cell};
        uint32_t cell = dict_add(&sample->dict, key);
        if (cell == known)
            of_cell[cell] = (uint32_t)sample->n_observations;
        else if (!sample->observations[of_cell[cell]].rows[chain])
            return &sample->observations[of_cell[cell]];
    }
    const SampleRow **rows =
        (const SampleRow **)arena_alloc(&sample->arena, sample->n_chains, sizeof(SampleRow *));
    for (size_t i = 0; i < sample->n_chains; i++)
        rows[i] = NULL;
    int32_t copies =
        member->counts[member->counts[COUNT_DUPLICATE] > 0 ? COUNT_DUPLICATE : COUNT_UMI];
    Observation *observation = &sample->observations[sample->n_observations++];
    /* A cell is one, however many molecules it gave. */
    *observation = (Observation){rows, .abundance = member->cell ? 1 : (uint32_t)MAX(copies, 1)};
    return observation;
}

static void load_chain(CloneSample *sample, const MemberStore *store, const CloneChain *members,
                       size_t number, uint32_t *of_cell)
{
    Arena *arena = &sample->arena;
    SampleChain *chain = &sample->chains[number];
    *chain = (SampleChain){members->locus, sample->width};
    for (size_t i = 0; i < members->count; i++) {
        MemberText *text = i ? &sample->member : &sample->model;
        member_load(store, &members->members[i], text);
        Str junction = text->parts[PART_JUNCTION];
        if (i && !member_fit(text, &sample->model))
            continue;
        SampleRow *row = arena_alloc(arena, 1, sizeof *row);
        *row = (SampleRow){&members->members[i], str_keep(arena, text->cells),
                           str_keep(arena, junction), str_keep(arena, text->parts[PART_SEQUENCE])};
        memcpy(row->insertions, text->insertions, sizeof row->insertions);
        observation_for(sample, row->member, number, of_cell)->rows[number] = row;
        chain->model = i ? chain->model : row;
        chain->width = MAX(chain->width, row->sequence.len);
        for (MemberPart part = PART_GERMLINE; part < N_PARTS; part++)
            vote_add(&sample->votes[part], text->parts[part]);
    }
    for (MemberPart part = PART_GERMLINE; part < N_PARTS; part++) {
        Buf *elected = &sample->text;
        vote_result(&sample->votes[part], (VoteRule){.published = true}, STR(""), elected);
        vote_clear(&sample->votes[part]);
        if (elected->len && elected->len < chain->width)
            buf_fill(elected, 'N', chain->width - elected->len);
        chain->germlines[part] = str_keep(arena, str_slice(buf_view(elected), 0, chain->width));
    }
    sample->width += chain->width;
}

/* The letter if it is a base. Written as a sum, since loops over that vectorise. */
static inline char base_or(char letter, char otherwise)
{
    uint8_t base =
        (uint8_t)(-(letter == 'A') + -(letter == 'C') + -(letter == 'G') + -(letter == 'T'));
    return (char)((letter & base) | (otherwise & ~base));
}

/* What stands for no base in a column with this letter of the germline. */
static inline char blank_for(char germline)
{
    return germline == '.' ? '.' : 'N';
}

/* A gap is a deletion if it lies between the read's bases, and is not one of IMGT's. */
static void copy_letters(Str read, const char *germline, size_t width, char *restrict letters)
{
    size_t first = 0;
    while (first < read.len && !base_or(read.at[first], 0))
        first++;
    while (read.len > first && !base_or(read.at[read.len - 1], 0))
        read.len--;
    for (size_t i = 0; i < width; i++)
        letters[i] = blank_for(germline[i]);
    for (size_t i = first; i < read.len; i++) {
        char letter = read.at[i], blank = letters[i];
        bool deleted = ((letter == '.') | (letter == '-')) & (blank == 'N');
        letters[i] = base_or(letter, (char)(deleted ? '-' : blank));
    }
}

static void align_chain(CloneSample *sample, size_t number)
{
    const SampleChain *chain = &sample->chains[number];
    /* A D call is seldom sure, so the bases that it would give are inferred where it is masked. */
    Str elected = chain->germlines[chain->germlines[PART_D_MASK].len ? PART_D_MASK : PART_GERMLINE];
    char *germline = sample->germline + chain->start;
    for (size_t i = 0; i < elected.len; i++)
        germline[i] = base_or(elected.at[i], blank_for(elected.at[i]));
    for (size_t i = 0; i < sample->n_observations; i++) {
        const SampleRow *row = sample->observations[i].rows[number];
        copy_letters(row ? row->sequence : STR(""), germline, chain->width,
                     sample->observations[i].letters + chain->start);
    }
}

void sample_load(CloneSample *sample, const MemberStore *store, const Clone *clone)
{
    Arena *arena = &sample->arena;
    arena_reset(arena);
    dict_clear(&sample->dict);
    size_t n_rows = sample->n_observations = sample->width = 0;
    sample->n_chains = clone->n_chains;
    for (size_t chain = 0; chain < clone->n_chains; chain++)
        n_rows += clone->chains[chain].count;
    sample->observations = arena_alloc(arena, n_rows, sizeof(Observation));
    uint32_t *of_cell = arena_alloc(arena, n_rows, sizeof *of_cell);
    for (size_t chain = 0; chain < clone->n_chains; chain++)
        load_chain(sample, store, &clone->chains[chain], chain, of_cell);
    sample->germline = arena_alloc(arena, sample->width, 1);
    for (size_t i = 0; i < sample->n_observations; i++)
        sample->observations[i].letters = arena_alloc(arena, sample->width, 1);
    for (size_t chain = 0; chain < clone->n_chains; chain++)
        align_chain(sample, chain);
}

uint32_t next_deletion(Str letters, size_t *start, size_t *end)
{
    *start = *end += str_find(str_slice(letters, *end, letters.len), '-');
    uint32_t length = 0;
    for (; *end < letters.len && (letters.at[*end] == '-' || letters.at[*end] == '.'); ++*end)
        length += letters.at[*end] == '-';
    return length;
}

void sample_release(CloneSample *sample)
{
    arena_free(&sample->arena);
    dict_free(&sample->dict);
    buf_free(&sample->text);
    member_text_free(&sample->model);
    member_text_free(&sample->member);
    for (MemberPart part = 0; part < N_PARTS; part++)
        vote_free(&sample->votes[part]);
}
