#include "germline/species.h"

#include "base/embed.h"
#include "base/hash.h"
#include "seq/bases.h"

EMBED(human_germline, "human_germline.tsv");
EMBED(mouse_germline, "mouse_germline.tsv");

BuiltInSet built_in_set(Species species)
{
    if (species == SPECIES_MOUSE)
        return (BuiltInSet){"mouse",
                            "Mus musculus",
                            "NCBITAXON:10090",
                            "built-in mouse set",
                            "IMGT's alleles, from immunarch 0.9.1",
                            EMBEDDED(mouse_germline)};
    return (BuiltInSet){"human",
                        "Homo sapiens",
                        "NCBITAXON:9606",
                        "built-in human set",
                        "IMGT's alleles, from TIgGER 1.0.1, IGoR 1.4.0 and immunarch 0.9.1",
                        EMBEDDED(human_germline)};
}

Species species_named(Str name)
{
    Species species = 0;
    while (species < N_SPECIES && !str_equal_nocase(name, str_of(built_in_set(species).name)) &&
           !str_equal_nocase(name, str_of(built_in_set(species).latin)))
        species++;
    return species;
}

Str latin_name(Arena *arena, Str name)
{
    static const char *const common[][2] = {
        {"human", "Homo sapiens"},    {"mouse", "Mus musculus"},
        {"rhesus", "Macaca mulatta"}, {"macaque", "Macaca mulatta"},
        {"rat", "Rattus norvegicus"}, {"rabbit", "Oryctolagus cuniculus"}};
    name = str_trim(name);
    for (size_t i = 0; i < COUNT_OF(common); i++)
        if (str_equal_nocase(name, str_of(common[i][0])))
            return str_of(common[i][1]);
    char *kept = arena_alloc(arena, name.len + 1, 1);
    size_t length = 0;
    for (size_t i = 0, words = 0; i < name.len; i++, length++) {
        bool no_break = str_starts_with(str_slice(name, i, name.len), "\u00a0");
        bool between = no_break || name.at[i] == '_' || ascii_space(name.at[i]);
        if (between && ++words == 2)
            break;
        kept[length] = (char)(between ? ' '
                              : i     ? ascii_lower(name.at[i])
                                      : ascii_upper(name.at[i]));
        i += no_break;
    }
    kept[length] = '\0';
    return (Str){kept, length};
}

enum { WORD = 16, MOST_BASES = 600, SLOT_BITS = 15 };

/* Words as 32-bit numbers, each as the lesser of its two strands. Of two words with one slot the
 * later stays, which only thins the sample. */
typedef struct {
    uint32_t words[1 << SLOT_BITS];
    uint8_t
        sets[1 << SLOT_BITS]; /* bit s: species s has the word. Bit N_SPECIES: the slot is used */
} WordSample;

/* Puts the text's words in the sample if `species` is N_SPECIES; else marks them as its own. */
static void scan_words(Str text, Species species, WordSample *sample)
{
    uint32_t forward = 0, reverse = 0;
    for (size_t i = 0, run = 0; i < text.len; i++) {
        unsigned code = base_code(text.at[i]);
        if (code == BASE_OTHER) {
            run = is_gap(text.at[i]) ? run : 0;
            continue;
        }
        forward = forward << 2 | code;
        reverse = reverse >> 2 | (BASE_T - code) << (2 * WORD - 2);
        if (++run < WORD)
            continue;
        uint32_t word = MIN(forward, reverse);
        size_t slot = hash_integer(word, SLOT_BITS);
        if (species == N_SPECIES)
            sample->words[slot] = word;
        if (sample->words[slot] == word)
            sample->sets[slot] |= (uint8_t)(1U << species);
    }
}

Resemblance species_resemblance(const Str *sequences, size_t count)
{
    WordSample *sample = xcalloc(1, sizeof *sample);
    size_t taken = MIN(count, (size_t)RESEMBLANCE_SEQUENCES);
    for (size_t i = 0; i < taken; i++)
        scan_words(str_slice(sequences[i * count / taken], 0, MOST_BASES), N_SPECIES, sample);
    for (Species species = 0; species < N_SPECIES; species++)
        scan_words(built_in_set(species).table, species, sample);

    size_t with_sets[2 << N_SPECIES] = {0}, words = 0;
    for (size_t slot = 0; slot < COUNT_OF(sample->sets); slot++)
        with_sets[sample->sets[slot]]++;
    free(sample);
    Resemblance found = {SPECIES_HUMAN, {0}};
    for (size_t sets = 1 << N_SPECIES; sets < COUNT_OF(with_sets); sets++) {
        words += with_sets[sets];
        for (Species species = 0; species < N_SPECIES; species++)
            found.shares[species] += sets >> species & 1 ? (double)with_sets[sets] : 0;
    }
    for (Species species = 0; species < N_SPECIES; species++) {
        found.shares[species] /= (double)MAX(words, (size_t)1);
        /* Twice, so that chance does not decide for a species far from both. */
        if (found.shares[species] > 2 * found.shares[found.nearest])
            found.nearest = species;
    }
    return found;
}
