#include "reads/pairs/mates.h"

static TextList index_paths;

static const Option OPTIONS[] = {
    {"index", 0, "FILE", .list = &index_paths,
     .help = "index reads, for readtrim to find a UMI in; may be given twice"},
    {0}};

static const Program PROGRAM = {"pairmerge", "[R1] [R2]", "Merge each pair of mates into one read.",
                                OPTIONS};

static void report(MergeCounts counts)
{
    uint64_t merged = counts.outcomes[PAIR_MERGED], joined = counts.outcomes[PAIR_JOINED];
    report_rows(counts.rows, counts.paired ? merged + joined : counts.rows);
    report_count("merged", NO_GROUP, merged);
    report_count("joined", NO_GROUP, joined);
    if (!counts.paired)
        notice(
            "the file holds single reads, which pass through; if they have mates, name both files");
    else if (joined > merged)
        warning("few_overlaps",
                "the mates of %.0f%% of the pairs do not overlap, so the middle of those reads is "
                "unread",
                100 * (double)joined / (double)counts.rows);
}

int main(int argc, char **argv)
{
    TextList files = options_parse(&PROGRAM, argc, argv);
    if (index_paths.len > MAX_INDEX_FILES)
        fail_usage("--index may be given at most %d times", MAX_INDEX_FILES);
    if (files.len == 2 && !strcmp(files.at[0], files.at[1]))
        fail_usage("%s is named twice; give R1 and R2, or one interleaved file", files.at[0]);
    report(mates_merge(files, index_paths));
    return 0;
}
