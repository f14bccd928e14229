#!/usr/bin/env Rscript
# Writes the real example data into the folder given, from Debian's r-cran-alakazam and
# r-cran-tigger. README.md beside this script has the credits.

folder <- commandArgs(trailingOnly = TRUE)[1]

write_airr <- function(rows, name) {
  rows <- as.data.frame(rows)
  for (column in names(rows)[vapply(rows, is.logical, TRUE)]) {
    rows[[column]] <- ifelse(rows[[column]], "T", "F")
  }
  output <- gzfile(file.path(folder, name), "w", compression = 9)
  write.table(rows, output, sep = "\t", quote = FALSE, na = "", row.names = FALSE)
  close(output)
}

vaccination <- alakazam::ExampleDb
for (call in c("v_call", "d_call", "j_call")) {
  vaccination[[call]] <- alakazam::getAllele(vaccination[[call]], first = FALSE, strip_d = FALSE)
}
write_airr(vaccination[c("sequence_id", "sample_id", "clone_id", "productive", "v_call", "d_call",
                         "j_call", "c_call", "junction", "junction_length", "duplicate_count",
                         "sequence_alignment", "germline_alignment_d_mask")],
           "vaccination.tsv.gz")

write_airr(tigger::AIRRDb[c("sequence_id", "productive", "v_call", "d_call", "j_call", "junction",
                            "junction_length", "sequence_alignment")],
           "ighv1.tsv.gz")
