# Errors, memory, options, threads and vector dispatch.

library += common/base/buf.c common/base/buf.h
library += common/base/byte_range.h
library += common/base/diag.c common/base/diag.h
library += common/base/dict.c common/base/dict.h
library += common/base/embed.h
library += common/base/files.c common/base/files.h
library += common/base/hash.h
library += common/base/hash_set.c common/base/hash_set.h
library += common/base/kernel.c common/base/kernel.h
library += common/base/mem.c common/base/mem.h
library += common/base/number.c common/base/number.h
library += common/base/options.c common/base/options.h
library += common/base/report.c common/base/report.h
library += common/base/search.h
library += common/base/sort.c common/base/sort.h
library += common/base/str.c common/base/str.h
library += common/base/threads.c common/base/threads.h

unit_tests += tests/unit/dict tests/unit/number tests/unit/byte_range tests/unit/threads
EXTRA_DIST += examples/data
