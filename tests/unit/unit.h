/* cmocka, after the headers that it needs first. */
#ifndef IGSIEVE_TESTS_UNIT_H
#define IGSIEVE_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* base/diag.h has the name; tests use fail_msg() */
#undef fail_msg
#define fail_msg(...) (print_error(__VA_ARGS__), _fail(__FILE__, __LINE__))

#include "base/kernel.h"

#include <math.h>

/* A setup that turns to the portable kernels, for its test and those after it. */
static inline int use_portable(void **state)
{
    (void)state;
    kernel_use_avx2 = false;
    return 0;
}

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        double actual_ = (actual), expected_ = (expected);                                         \
        if (!(fabs(actual_ - expected_) <= (tolerance)))                                           \
            fail_msg("%s is %.17g, not %.17g\n", #actual, actual_, expected_);                     \
    } while (0)

#endif
