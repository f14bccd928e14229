#include "io/table/point_rows.h"
#include "stats/pam.h"

static const char *columns, *by;
static int64_t clusters;

static const Option OPTIONS[] = {{"clusters", 'k', "N", "5", "clusters in each group", 1,
                                  MAX_PAM_CLUSTERS, .integer = &clusters},
                                 OPTION_POINT_COLUMNS(&columns),
                                 OPTION_BY(&by),
                                 {0}};

static const Program PROGRAM = {"pamcluster", "[FILE...]",
                                "Cluster rows around medoids, by Gower's distance.", OPTIONS};

static const char *const ADDED[] = {"cluster", "medoid", "medoid_distance", NULL};

static _Atomic size_t small_groups;

static void solve(const Points *points, void *members)
{
    small_groups += points->count < (size_t)clusters;
    pam_cluster(points, (size_t)clusters, members);
}

static void cells(const void *result, bool first, Buf *out)
{
    const Membership *member = result;
    cell_integer(out, member->cluster + 1);
    cell_bool(out, member->is_medoid && first);
    cell_real(out, member->distance);
}

int main(int argc, char **argv)
{
    TextList paths = options_parse(&PROGRAM, argc, argv);
    point_rows_run(
        paths, &(PointJob){columns, by, ADDED, MAX_PAM_POINTS, sizeof(Membership), solve, cells});
    if (small_groups)
        notice("groups with fewer than %d distinct rows, and so fewer clusters: %zu", (int)clusters,
               small_groups);
    return 0;
}
