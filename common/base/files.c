#include "base/files.h"

#include "base/number.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; /* as in Linux's own path resolution */

bool same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

int descriptor_named(const char *path)
{
    if (!path || strcmp(path, "-") == 0)
        return STDOUT_FILENO;
    char link[2 * PATH_MAX], target[PATH_MAX], folder[PATH_MAX], descriptors[PATH_MAX];
    if (!realpath("/dev/fd", descriptors))
        return -1;
    snprintf(link, sizeof link, "%s", path);
    for (int followed = 0; followed < MAX_LINKS; followed++) {
        const char *base = basename(link);
        int64_t fd = 0;
        snprintf(target, sizeof target, "%.*s.", (int)MIN(base - link, PATH_MAX - 2), link);
        if (!realpath(target, folder))
            break;
        if (strcmp(folder, descriptors) == 0)
            return parse_integer(str_of(base), &fd) && fd <= INT_MAX ? (int)fd : -1;
        ssize_t len = readlink(link, target, sizeof target - 1);
        if (len <= 0)
            break;
        snprintf(link, sizeof link, "%s/%.*s", target[0] == '/' ? "" : folder, (int)len, target);
    }
    return -1;
}

bool path_is_file(const char *path, const struct stat *file)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) && same_file(&status, file);
}

bool name_asks_for_gzip(const char *path)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    Str ending = str_of(dot ? dot + 1 : "");
    const char *others = "zst zstd bz2 xz lz4 lzma br zip 7z tar tgz bam xls xlsx parquet rds h5ad";
    if (word_number(others, ' ', ending) >= 0)
        fail_usage("cannot write %s: results are text, compressed if the name ends in .gz; "
                   "for another format, pipe them through the program that makes it",
                   path);
    return str_equal_nocase(ending, STR("gz")) || str_equal_nocase(ending, STR("bgz")) ||
           str_equal_nocase(ending, STR("gzip"));
}
