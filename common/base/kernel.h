/* Vector code, written once and chosen at run time.
 *
 * A file NAME_kernel.c, listed under `kernels` in the Makefile, is compiled twice: for any CPU,
 * and on x86-64 with AVX2, FMA and BMI2. It holds plain loops for the compiler to vectorise, or
 * SIMDe's intrinsics from <simde/x86/avx2.h>. Everything else in it is static.
 *
 *     KERNEL_DECLARE(int, count_mismatches, (const char *a, const char *b, int n));  a header
 *     int KERNEL(count_mismatches)(const char *a, const char *b, int n) { ... }      the kernel
 *     KERNEL_CALL(count_mismatches)(a, b, n)                                         a caller
 *
 * IGSIEVE_ISA=portable in the environment selects the first build on any CPU.
 */
#ifndef IGSIEVE_BASE_KERNEL_H
#define IGSIEVE_BASE_KERNEL_H

#include <stdbool.h>

extern bool kernel_use_avx2; /* set before main(); unit tests may clear it */

#define KERNEL_DECLARE(Result, name, parameters)                                                   \
    Result name##_portable parameters;                                                             \
    Result name##_avx2 parameters

#ifdef KERNEL_BUILD_AVX2
#define KERNEL(name) name##_avx2
#else
#define KERNEL(name) name##_portable
#endif

#ifdef __x86_64__
#define KERNEL_CALL(name) (kernel_use_avx2 ? name##_avx2 : name##_portable)
#else
#define KERNEL_CALL(name) name##_portable
#endif

#endif
