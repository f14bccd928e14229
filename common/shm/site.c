#include "shm/site.h"

#include "seq/codons.h"
#include "seq/imgt.h"

ShmSite shm_site_of_kmer(Str kmer, int64_t imgt_position)
{
    ShmSite site;
    memset(site.bases, BASE_OTHER, sizeof site.bases);
    size_t centre = kmer.len / 2, flank = MIN(centre, SHM_FLANK);
    for (size_t i = 0; i <= 2 * flank; i++)
        site.bases[SHM_FLANK - flank + i] = (uint8_t)base_code(kmer.at[centre - flank + i]);
    bool in_v_region = imgt_position > 0 && imgt_position <= IMGT_FWR3_END;
    site.imgt_position = in_v_region ? (uint16_t)imgt_position : 0;
    return site;
}

ShmSite shm_site_of_fivemer(unsigned context)
{
    ShmSite site = {0};
    memset(site.bases, BASE_OTHER, sizeof site.bases);
    for (int i = 2; i >= -2; i--, context /= 5)
        site.bases[SHM_FLANK + i] = context % 5;
    return site;
}

size_t shm_sites_of_sequence(Str sequence, bool numbered, ShmSite *sites)
{
    size_t count = 0;
    for (size_t column = 0; column < sequence.len; column++) {
        if (is_gap(sequence.at[column]))
            continue;
        ShmSite *site = &sites[count++];
        memset(site->bases, BASE_OTHER, sizeof site->bases);
        site->bases[SHM_FLANK] = (uint8_t)base_code(sequence.at[column]);
        site->imgt_position = numbered && column < IMGT_FWR3_END ? (uint16_t)(column + 1) : 0;
    }
    /* Each flank is the neighbour's, moved by one. */
    for (size_t i = 1; i < count; i++)
        memcpy(sites[i].bases, sites[i - 1].bases + 1, SHM_FLANK);
    for (size_t i = count; i-- > 1;)
        memcpy(sites[i - 1].bases + SHM_FLANK + 1, sites[i].bases + SHM_FLANK, SHM_FLANK);
    return count;
}

void shm_site_narrow(ShmSite *site, int width)
{
    for (int i = 0; i < SHM_FLANK - width / 2; i++)
        site->bases[i] = site->bases[SHM_CONTEXT - 1 - i] = BASE_OTHER;
}

ShmSite shm_site_turned(const ShmSite *site)
{
    ShmSite turned = *site;
    for (size_t i = 0; i < SHM_CONTEXT; i++)
        turned.bases[i] = (uint8_t)code_complement(site->bases[SHM_CONTEXT - 1 - i]);
    return turned;
}

unsigned shm_silent_changes(const ShmSite *site)
{
    if (site->imgt_position == 0)
        return 0;
    unsigned place = (site->imgt_position - 1U) % 3, shift = 2 * (2 - place), silent = 0;
    const uint8_t *bases = site->bases + SHM_FLANK - place;
    unsigned codon = codon_of_codes(bases);
    if (codon == NO_CODON)
        return 0;
    for (unsigned change = 1; change < 4; change++)
        if (AMINO_ACID_OF_CODON[codon ^ change << shift] == AMINO_ACID_OF_CODON[codon])
            silent |= 1U << (bases[place] ^ change);
    return silent;
}

void shm_site_letters(const ShmSite *site, int width, char *letters)
{
    for (int i = 0; i < width; i++)
        letters[i] = BASE_LETTERS[site->bases[SHM_FLANK - width / 2 + i]];
}
