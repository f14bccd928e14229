#!/usr/bin/env Rscript
# Writes SHazaM's 5-mer targeting models into the folder given, as igsieve-shm-model(5) describes
# them. It needs Debian's r-cran-shazam. MODELS.md beside this script has the credits.

folder <- commandArgs(trailingOnly = TRUE)[1]
bases <- c("A", "C", "G", "T")
fivemers <- sort(do.call(paste0, expand.grid(rep(list(bases), 5))), method = "radix")

array_line <- function(name, shape, values) {
  paste("fivemer", name, shape, paste(sprintf("%.12g", values), collapse = " "), sep = "\t")
}

for (name in c("HH_S5F", "HKL_S5F", "MK_RS5NF")) {
  model <- getExportedValue("shazam", name)
  mutability <- as.numeric(model@mutability[fivemers])
  substitution <- model@substitution[bases, fivemers]
  substitution[cbind(substr(fivemers, 3, 3), fivemers)] <- 0
  stopifnot(!anyNA(mutability), !anyNA(substitution))
  origin <- sprintf("%s of SHazaM %s: %s", name, packageVersion("shazam"), model@description)
  writeLines(c("igsieve-shm-model\t1",
               "model\tkind\t1\ts5f",
               paste0("model\ttrained_on\t1\t", gsub("\\s+", " ", origin)),
               array_line("mutability", "1024", mutability),
               array_line("substitution", "1024x4", substitution)),
             file.path(folder, paste0(name, ".model")))
}
