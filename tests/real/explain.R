# For a table from pamcluster and tsnemap: cluster::pam's cost, and the share of each row's ten
# nearest neighbours that its map and Rtsne's keep.
rows <- read.delim(commandArgs(TRUE)[1])
values <- rows[startsWith(names(rows), "enc_")]
cost <- cluster::pam(cluster::daisy(values, metric = "gower"), 5)$objective[["swap"]] * nrow(rows)

neighbours <- function(points) apply(as.matrix(dist(points)), 1, order)[2:11, ]
truth <- neighbours(values)
kept <- function(map) {
  found <- neighbours(map)
  mean(vapply(seq_len(nrow(map)), function(i) mean(truth[, i] %in% found[, i]), 0))
}
set.seed(1)
theirs <- Rtsne::Rtsne(as.matrix(values), pca = FALSE)$Y
cat(sprintf("%.8f %.4f %.4f\n", cost, kept(rows[c("tsne_1", "tsne_2")]), kept(theirs)))
