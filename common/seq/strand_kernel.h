/* The loops of reverse_complement() and reverse_text(), in seq/bases.h. */
#ifndef IGSIEVE_SEQ_STRAND_KERNEL_H
#define IGSIEVE_SEQ_STRAND_KERNEL_H

#include "base/kernel.h"
#include "base/str.h"

KERNEL_DECLARE(void, turn_bases, (Str text, char *out));
KERNEL_DECLARE(void, turn_text, (Str text, char *out));

#endif
