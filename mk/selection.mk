# Mutation counts, selection strength and the simulator.

library += common/seq/gapped.c common/seq/gapped.h
kernels += common/seq/gapped_kernel.c common/seq/gapped_kernel.h
