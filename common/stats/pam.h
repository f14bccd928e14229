/* Partitioning around medoids (Kaufman and Rousseeuw 1990) under Gower's distance: the mean, over
 * the dimensions, of the absolute difference as a share of the range. */
#ifndef IGSIEVE_STATS_PAM_H
#define IGSIEVE_STATS_PAM_H

#include "stats/points.h"

enum { MAX_PAM_POINTS = 65536, MAX_PAM_CLUSTERS = 1000 };

typedef struct {
    uint32_t cluster; /* from 0, the largest first */
    bool is_medoid;
    double distance; /* to the cluster's medoid */
} Membership;

/* BUILD, then the best swap until none helps. With fewer points than `clusters`, each is a medoid.
 */
void pam_cluster(const Points *points, size_t clusters, Membership *members);

#endif
