# What the other scripts here share: cells by their column's name, and correlations.
BEGIN {
    FS = OFS = "\t"
    split("A C G T", BASES, " ")
}

NR == 1 {
    for (i = 1; i <= NF; i++) at[tolower($i)] = i
}

# Empty if there is no such column.
function cell(name) {
    return tolower(name) in at ? $at[tolower(name)] : ""
}

function ratio(part, whole) {
    return whole > 0 ? part / whole : ""
}

# Half a mutation is added, so that a site with none has a logarithm.
function log_frequency() {
    return log((cell("mutations") + 0.5) / (cell("coverage") + 1))
}

function add_pair(key, x, y) {
    pairs[key]++
    sum_x[key] += x
    sum_y[key] += y
    sum_xx[key] += x * x
    sum_yy[key] += y * y
    sum_xy[key] += x * y
}

# Pearson's r of the pairs under `key`; empty if either side is constant.
function correlation(key,    n, spread_x, spread_y) {
    n = pairs[key]
    spread_x = n * sum_xx[key] - sum_x[key] ^ 2
    spread_y = n * sum_yy[key] - sum_y[key] ^ 2
    if (spread_x < 1e-9 || spread_y < 1e-9) return ""
    return (n * sum_xy[key] - sum_x[key] * sum_y[key]) / sqrt(spread_x * spread_y)
}
