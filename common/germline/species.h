/* The species that have a built-in germline set, and which of them some sequences come from. */
#ifndef IGSIEVE_GERMLINE_SPECIES_H
#define IGSIEVE_GERMLINE_SPECIES_H

#include "base/str.h"

typedef enum { SPECIES_HUMAN, SPECIES_MOUSE, N_SPECIES } Species;

typedef struct {
    const char *name;  /* as -g takes it: "human" */
    const char *latin; /* "Homo sapiens" */
    const char *taxon; /* in NCBI's taxonomy, as the AIRR schema writes it */
    const char *title, *release;
    Str table; /* the set, as a germline table */
} BuiltInSet;

BuiltInSet built_in_set(Species species);

/* By its common or Latin name, in any case; N_SPECIES if it has no built-in set. */
Species species_named(Str name);

/* The genus and species, from a common name such as "rhesus" or a longer Latin one such as
 * "Mus_musculus_C57BL/6". */
Str latin_name(Arena *arena, Str name);

typedef struct {
    Species nearest; /* human, unless another fits clearly better */
    /* Of the sequences' 16-base words, the share that each built-in set has. */
    double shares[N_SPECIES];
} Resemblance;

/* V genes of the species itself have more. Current human sets have 0.78 to 0.99 of their words in
 * the built-in one, a macaque's 0.26 to 0.42, and a mouse's 0.05. */
#define OWN_SPECIES_SHARE 0.6

enum { RESEMBLANCE_SEQUENCES = 32 };

/* Takes V genes or reads, on either strand and without gaps, and looks at up to that many, spread
 * evenly. It takes about a millisecond. */
Resemblance species_resemblance(const Str *sequences, size_t count);

#endif
