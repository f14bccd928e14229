/* What a targeting model reads and what it answers. */
#ifndef IGSIEVE_SHM_SITE_H
#define IGSIEVE_SHM_SITE_H

#include "model/targeting.h"

#include <math.h>

enum { SHM_FLANK = 10, SHM_CONTEXT = 2 * SHM_FLANK + 1 };

typedef struct {
    /* Codes of seq/bases.h, centred on bases[SHM_FLANK]; BASE_OTHER where unknown. */
    uint8_t bases[SHM_CONTEXT];
    uint16_t imgt_position; /* 1-based column of the gapped V region, or 0 if there is none */
} ShmSite;

/* All NaN if the centre base is unknown; either part is NaN if the model does not predict it. */
typedef struct {
    double mutability; /* a relative rate, on the scale of the model's training data */
    double to[4];      /* the share of each new base; 0 for the centre base */
} ShmRate;

/* What each base of a site's context adds to one output of a model. */
typedef struct {
    double prediction, baseline; /* the output for the site, and with no base known */
    double of_base[SHM_CONTEXT]; /* the model's width of them; they sum to prediction - baseline */
} Attribution;

#define SHM_NO_RATE ((ShmRate){NAN, {NAN, NAN, NAN, NAN}})

/* `kmer` has an odd length. One shorter than SHM_CONTEXT is padded, and a longer one cut. */
ShmSite shm_site_of_kmer(Str kmer, int64_t imgt_position);

/* Of a context of model/targeting.h; the other bases are unknown. */
ShmSite shm_site_of_fivemer(unsigned context);

/* A site for each letter of `sequence` that is not a gap; returns how many. Contexts run across
 * gaps. With `numbered` the sequence is IMGT-gapped, and columns of the V region are positions. */
size_t shm_sites_of_sequence(Str sequence, bool numbered, ShmSite *sites);

/* Makes the bases outside the central `width` unknown. */
void shm_site_narrow(ShmSite *site, int width);

/* The context as its other strand reads. */
ShmSite shm_site_turned(const ShmSite *site);

/* The changes that keep the amino acid, as bits 1 << new base. None without an IMGT position, which
 * gives the frame, or if the codon is not all known. */
unsigned shm_silent_changes(const ShmSite *site);

/* Is nothing known beside the 5-mer? In a wider table, such a row is of parents in a tree. */
static inline bool shm_site_is_fivemer(const ShmSite *site)
{
    return site->bases[SHM_FLANK - 3] == BASE_OTHER && site->bases[SHM_FLANK + 3] == BASE_OTHER;
}

static inline bool is_all_changes(unsigned changes)
{
    return __builtin_popcount(changes) == 3;
}

/* The site's bytes without padding, in `room`, for a Dict. */
enum { SHM_SITE_KEY = SHM_CONTEXT + sizeof(uint16_t) };
static inline Str shm_site_key(const ShmSite *site, char room[SHM_SITE_KEY])
{
    memcpy(room, site->bases, SHM_CONTEXT);
    memcpy(room + SHM_CONTEXT, &site->imgt_position, sizeof site->imgt_position);
    return (Str){room, SHM_SITE_KEY};
}

/* The context of model/targeting.h for the middle one of five base codes. */
static inline size_t fivemer_around(const uint8_t *centre)
{
    size_t code = 0;
    for (int i = -2; i <= 2; i++)
        code = 5 * code + centre[i];
    return code;
}

/* The central `width` bases, as letters. */
void shm_site_letters(const ShmSite *site, int width, char *letters);

#endif
