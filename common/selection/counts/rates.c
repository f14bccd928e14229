#include "selection/counts/rates.h"

#include "io/table/table.h"

#include <unistd.h>

/* IMGT's classes (Pommie et al. 2004, J Mol Recognit 17:17), as SHazaM 1.1.2 has them. */
static const struct {
    const char *name, *classes;
} BUILT_IN[] = {{"charge", "DE HKR ACFGILMNPQSTVWY"},
                {"hydropathy", "DEKNQR ACFILMVW GHPSTY"},
                {"polarity", "ACFGILMPVW DEHKNQRSTY"},
                {"volume", "AGS CDNPT EHQV IKLMR FWY"}};

/* Classes are numbered from 1, by letter. */
static void read_classes(const char *path, uint32_t *class_of)
{
    if (access(path, F_OK) != 0)
        fail_at(path, 0, "no such file or built-in classes (charge, hydropathy, polarity, volume)");
    static const char ADVICE[] = "a table of classes has the columns amino_acid and class";
    Table *table = table_open_path(path);
    int letters = table_require(table, "amino_acid", ADVICE);
    int classes = table_require(table, "class", ADVICE);
    Dict names = {0};
    Buf name = {0};
    for (const Row *row; (row = table_next(table));) {
        Str letter = str_trim(row_text(row, letters)), class = str_trim(row_text(row, classes));
        unsigned char upper = letter.len == 1 ? (unsigned char)ascii_upper(letter.at[0]) : '?';
        if (!upper || !strchr(AMINO_ACIDS, upper) || class.len == 0)
            row_fail(row, "each row needs an amino acid's one-letter code and a class");
        name.len = 0;
        for (size_t i = 0; i < class.len; i++)
            buf_char(&name, ascii_lower(class.at[i]));
        uint32_t number = dict_add(&names, buf_view(&name)) + 1;
        if (class_of[upper] && class_of[upper] != number)
            row_fail(row, "%c is in two classes; keep one", upper);
        class_of[upper] = number;
    }
    for (const char *letter = AMINO_ACIDS; *letter; letter++)
        if (!class_of[(int)*letter])
            fail_at(path, 0, "%c has no class; list all twenty amino acids", *letter);
    /* A misspelt class is one more class, which only the user can notice. */
    notice("%s has %zu classes of amino acids", path, names.keys.len);
    buf_free(&name);
    dict_free(&names);
    table_close(table);
}

static void find_classes(const char *name, uint32_t *class_of)
{
    for (size_t i = 0; i < COUNT_OF(BUILT_IN); i++) {
        if (!str_equal_nocase(str_of(name), str_of(BUILT_IN[i].name)))
            continue;
        uint32_t class = 1;
        for (const char *letter = BUILT_IN[i].classes; *letter; letter++) {
            class += *letter == ' ';
            class_of[(int)*letter] = class;
        }
        return;
    }
    read_classes(name, class_of);
}

void effects_init(Effects *effects, const char *classes)
{
    uint32_t class_of[256] = {0};
    if (classes)
        find_classes(classes, class_of);
    for (size_t from = 0; from < 64; from++) {
        for (size_t to = 0; to < 64; to++) {
            unsigned char old = AMINO_ACID_OF_CODON[from], new = AMINO_ACID_OF_CODON[to];
            bool alike = classes ? class_of[old] == class_of[new] : old == new;
            effects->of[from][to] = from == to                 ? EFFECT_NONE
                                    : old == '*' || new == '*' ? EFFECT_STOP
                                    : alike                    ? EFFECT_SILENT
                                                               : EFFECT_REPLACEMENT;
        }
    }
}

static bool codon_matches(unsigned codon, const unsigned *sets)
{
    return sets[0] >> (codon >> 4) & sets[1] >> (codon >> 2 & 3) & sets[2] >> (codon & 3) & 1;
}

Effect effect_of_letter(const Effects *effects, const char *codon, unsigned place, char letter)
{
    unsigned old[] = {base_set(codon[0]), base_set(codon[1]), base_set(codon[2])};
    unsigned new[] = {old[0], old[1], old[2]}, possible = 0;
    new[place] = base_set(letter);
    if (old[0] == ANY_BASE || old[1] == ANY_BASE || old[2] == ANY_BASE || new[place] == ANY_BASE)
        return EFFECT_NONE;
    for (unsigned from = 0; from < 64; from++)
        for (unsigned to = 0; to < 64 && codon_matches(from, old); to++)
            possible |= (unsigned)codon_matches(to, new) << effects->of[from][to];
    static const Effect PREFERRED[] = {EFFECT_NONE, EFFECT_SILENT, EFFECT_REPLACEMENT, EFFECT_STOP};
    for (size_t i = 0; i < COUNT_OF(PREFERRED); i++)
        if (possible >> PREFERRED[i] & 1)
            return PREFERRED[i];
    return EFFECT_NONE;
}

void site_changes(const ChangeRates *rates, ShmScratch *scratch, const ShmSite *sites, size_t count,
                  BaseRates *changes)
{
    ShmSite turned[MAX_CHANGED_SITES];
    ShmRate predicted[MAX_CHANGED_SITES];
    int strands = rates->symmetric ? 2 : 1;
    memset(changes, 0, count * sizeof *changes);
    for (int bottom = 0; bottom < strands; bottom++) {
        for (size_t i = 0; bottom && i < count; i++)
            turned[i] = shm_site_turned(&sites[i]);
        shm_predict(rates->model, scratch, bottom ? turned : sites, count, predicted);
        for (size_t i = 0; i < count; i++) {
            for (unsigned base = 0; base < 4; base++) {
                double share = predicted[i].to[bottom ? code_complement(base) : base];
                changes[i].to[base] += fmax(predicted[i].mutability * share, 0) / strands;
            }
        }
    }
}

ChangeRates *rates_open(const char *model, bool symmetric)
{
    ChangeRates *rates = xcalloc(1, sizeof *rates);
    rates->model = shm_model_open(model);
    size_t built_in = shm_built_in_number(str_of(model));
    rates->name = built_in < SHM_BUILT_IN_MODELS ? SHM_BUILT_IN[built_in] : "";
    rates->symmetric = symmetric;
    shm_model_require_both(rates->model);
    ShmScratch scratch = {0};
    for (unsigned first = 0; first < TARGETING_CONTEXTS; first += MAX_CHANGED_SITES) {
        ShmSite sites[MAX_CHANGED_SITES];
        for (unsigned i = 0; i < MAX_CHANGED_SITES; i++)
            sites[i] = shm_site_of_fivemer(first + i);
        site_changes(rates, &scratch, sites, MAX_CHANGED_SITES, rates->by_fivemer + first);
    }
    shm_scratch_free(&scratch);
    return rates;
}

void rates_close(ChangeRates *rates)
{
    if (rates)
        shm_model_close(rates->model);
    free(rates);
}
