#include "shm/site.h"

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

void shm_site_letters(const ShmSite *site, int width, char *letters)
{
    for (int i = 0; i < width; i++)
        letters[i] = BASE_LETTERS[site->bases[SHM_FLANK - width / 2 + i]];
}
