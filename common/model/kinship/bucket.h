/* What the stages of model/kinship.c share. */
#ifndef IGSIEVE_MODEL_KINSHIP_BUCKET_H
#define IGSIEVE_MODEL_KINSHIP_BUCKET_H

#include "model/kinship.h"

/* The tuned values. kinship.c gives each with its unit and source. */
typedef struct {
    double heavy_threshold, light_threshold;
    unsigned crowd, near_miss, dense_bucket, very_large_bucket, short_step;
    double bases_per_nat, unrelated_rate, least_rate, stretch_level;
    unsigned max_relinked, well_mutated, least_expanded, few_clusters;
    double kin_level, copy_level, junction_mutability, max_distance;
    double prior_mutations, likely_substitutions;
    unsigned stray_one_in, allele_overlap, usual_templated;
} KinshipParameters;

extern const KinshipParameters KINSHIP;

enum { V_BASES = 288 }; /* before the junction, in a usual V */

/* The chains of one subject, V gene, J gene and junction length. Members are numbered from 0, and
 * those with equal junctions are neighbours. */
typedef struct {
    const KinshipChain *members;
    uint32_t count;
    uint32_t *clusters; /* by member: the first member of its cluster of linked junctions */
    uint32_t *clones;   /* sets of members, as in stats/union_find.h */
    unsigned length;
    unsigned radius; /* mismatches that the threshold allows */
    Locus locus;
} Bucket;

/* Hamming distance, which compilers vectorise. */
static inline unsigned junction_distance(const Bucket *bucket, uint32_t one, uint32_t other)
{
    const char *ours = bucket->members[one].junction, *theirs = bucket->members[other].junction;
    uint8_t distance = 0;
    for (size_t at = 0; at < bucket->length; at++)
        distance += ours[at] != theirs[at];
    return distance;
}

/* clusters.c: clusters of linked junctions, and how far they are believed. */

/* Sets the clusters by single linkage. `nearest` is NULL, or by member as in KinshipSettings.
 * Returns whether it lowered the radius, which it does only if `may_lower`. */
bool clusters_link(const Bucket *bucket, const uint8_t *nearest, bool may_lower);

size_t clusters_count(const Bucket *bucket);

/* For heavy chains. Cuts chance links, and makes clones of the clusters whose junctions are proof
 * enough. Returns whether any other cluster is left. */
bool clusters_trust(const Bucket *bucket);

/* For light chains. Dissolves the clusters that unrelated chains could fill, given how many their V
 * gene has. Returns whether any is left. */
bool clusters_keep_expanded(const Bucket *bucket, size_t gene_clusters);

/* Once kin are joined. A cluster's lineages, which are sets of two or more well-mutated kin, stay
 * apart; its other members go with the largest. */
void clusters_rejoin(const Bucket *bucket);

/* shared.c: joins the clones of members whose shared V mutations are beyond chance, in linear time.
 */
struct Background;
void link_kin(const Bucket *bucket, const struct Background *background);

#endif
