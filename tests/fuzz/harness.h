/* What the libFuzzer targets share. Each defines parse(), which may refuse its input with fail().
 */
#ifndef IGSIEVE_TESTS_FUZZ_HARNESS_H
#define IGSIEVE_TESTS_FUZZ_HARNESS_H

#include "base/str.h"

void parse(Str bytes); /* the bytes have READ_SLACK after them */

#endif
