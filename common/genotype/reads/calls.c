#include "genotype/reads/calls.h"

#include "base/hash.h"
#include "seq/allele.h"

enum { MAX_UNKNOWN_NAMES = 20000, RECENT_BYTES = 2 * sizeof(WordPair) };

/* Of several spellings, the allele's own name wins, and then the first in byte order. */
static void note_spelling(CalledNames *names, const Allele *known, uint32_t number, Str name)
{
    Str *kept = &names->spellings[number];
    if (str_equal(name, known->name))
        *kept = known->name;
    else if (str_equal(name, known->asc_name))
        names->asc_names = true;
    else if (kept->len == 0 || (kept->at != known->name.at && str_compare(name, *kept) < 0))
        *kept = str_keep(&names->text, name);
}

static uint32_t number_of_name(const CallReader *reader, const Row *row, Str name)
{
    const Allele *known = germline_find(reader->panel->germline, name);
    /* The built-in human genes that fill a gap in the set are not the alleles of those names. */
    if (known && known->segment != 'V' && !str_equal(known->call, known->name))
        known = NULL;
    uint32_t number = known ? reader->panel->number_of[known->index] : NO_ALLELE;
    pthread_mutex_lock(&reader->names->lock);
    if (number == NO_ALLELE)
        number = (uint32_t)reader->panel->alleles.len + dict_add(&reader->names->unknown, name);
    else
        note_spelling(reader->names, known, number, name);
    pthread_mutex_unlock(&reader->names->lock);
    if (number >= reader->panel->alleles.len + MAX_UNKNOWN_NAMES)
        row_fail(row, "the calls hold over %d names that the germline set lacks; check the columns",
                 MAX_UNKNOWN_NAMES);
    return number;
}

static void add_once(CallReader *reader, uint32_t number)
{
    for (size_t i = 0; i < reader->numbers.len; i++)
        if (reader->numbers.at[i] == number)
            return;
    vec_push(&reader->numbers, number);
}

static const AlleleSet *with_novel_alleles(CallReader *reader, const AlleleSet *called)
{
    const Panel *panel = reader->panel;
    for (uint32_t i = 0; i < panel->alleles.len; i++) {
        Str name = panel->alleles.at[i].name;
        for (size_t j = 0; j < called->size && allele_is_novel(name); j++) {
            if (called->members[j] >= panel->alleles.len)
                continue;
            Str parent = panel->alleles.at[called->members[j]].name;
            if (str_starts_with(name, parent.at) && name.at[parent.len] == '_')
                add_once(reader, i);
        }
    }
    return store_set(reader->store, reader->numbers.at, reader->numbers.len, called->locus);
}

static Call parse_call(CallReader *reader, const Row *row, Str text)
{
    const Panel *panel = reader->panel;
    Call call = {.home = NO_ALLELE,
                 .hash = (uint32_t)hash_bytes(text),
                 .gene_hash = (uint32_t)hash_bytes(allele_gene(call_first(text)))};
    Locus locus = locus_of(call_first(text));
    reader->numbers.len = 0;
    for (Str name; call_next(&text, &name);) {
        uint32_t number = number_of_name(reader, row, name);
        bool known = number < panel->alleles.len;
        if (known && reader->numbers.len == 0)
            locus = panel->alleles.at[number].known->locus;

        /* Any of a gene's alleles leads to the nearest. But a genotype should name the allele
         * that was called, if the set lacks it, and not the one most like it. */
        bool by_gene = !known && (reader->any_allele_leads || str_equal(name, allele_gene(name)));
        const Allele *relative =
            by_gene ? germline_find_gene(reader->panel->germline, allele_gene(name)) : NULL;
        uint32_t home = known ? number : relative ? panel->number_of[relative->index] : NO_ALLELE;
        if (call.home == NO_ALLELE && home != NO_ALLELE && panel->alleles.at[home].letters)
            call.home = home;
        call.has_unknown |= !known && !relative;
        call.by_gene |= relative != NULL;
        add_once(reader, number);
    }
    call.kin = call.home == NO_ALLELE ? call.gene_hash : panel->alleles.at[call.home].kin;
    if (reader->numbers.len == 0)
        return call;
    call.set = store_set(reader->store, reader->numbers.at, reader->numbers.len, locus);
    if (reader->wants_novel)
        call.with_novel = with_novel_alleles(reader, call.set);
    return call;
}

static uint32_t look_up(CallReader *reader, const Row *row, Str text)
{
    uint32_t number = dict_add(&reader->spellings, text);
    if (number == reader->calls.len)
        vec_push(&reader->calls, parse_call(reader, row, text));
    return number;
}

/* The 16 bytes from `offset`, with zeros past the text's end. */
static inline WordPair padded(Str text, size_t offset)
{
    static const uint64_t ONES_THEN_ZEROS[RECENT_BYTES / 4] = {~0ULL, ~0ULL, ~0ULL, ~0ULL};
    WordPair words, keep;
    memcpy(&words, text.at + offset, sizeof words);
    memcpy(&keep, (const char *)ONES_THEN_ZEROS + RECENT_BYTES - text.len + offset, sizeof keep);
    return words & keep;
}

uint32_t call_in(CallReader *reader, const Row *row, int column)
{
    Str text = row_text(row, column);
    if (text.len == 0 || text.len > RECENT_BYTES)
        return look_up(reader, row, text);
    WordPair head = padded(text, 0), rest = padded(text, sizeof head), sum = head + rest + rest;
    struct RecentCall *recent =
        &reader->recent[hash_integer(hash_combine(sum[0], sum[1]), RECENT_BITS)];
    WordPair differ = (recent->head ^ head) | (recent->rest ^ rest);
    if (differ[0] | differ[1] | (recent->length ^ text.len))
        *recent = (struct RecentCall){head, rest, (uint32_t)text.len, look_up(reader, row, text)};
    return recent->number;
}

void call_reader_free(CallReader *reader)
{
    dict_free(&reader->spellings);
    vec_free(&reader->calls);
    vec_free(&reader->numbers);
}
