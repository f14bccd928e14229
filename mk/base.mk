# The layers under every filter.

library += common/base/buf.c common/base/buf.h
library += common/base/byte_range.h
library += common/base/diag.c common/base/diag.h
library += common/base/dict.c common/base/dict.h
library += common/base/embed.h
library += common/base/hash_set.c common/base/hash_set.h
library += common/base/kernel.c common/base/kernel.h
library += common/base/mem.c common/base/mem.h
library += common/base/number.c common/base/number.h
library += common/base/options.c common/base/options.h
library += common/base/str.c common/base/str.h
library += common/base/threads.c common/base/threads.h
library += common/seq/allele.c common/seq/allele.h
library += common/seq/bases.c common/seq/bases.h
library += common/seq/codons.h
library += common/seq/imgt.h
library += common/stats/fdr.c common/stats/fdr.h
library += common/stats/random.c common/stats/random.h
library += common/stats/union_find.h
EXTRA_DIST += examples/data
