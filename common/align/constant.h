/* Calls the constant gene that follows a J. */
#ifndef IGSIEVE_ALIGN_CONSTANT_H
#define IGSIEVE_ALIGN_CONSTANT_H

#include "align/compare/match.h"

/* Empty when zeroed. */
typedef struct {
    CallList calls; /* the best and its ties, or none */
    AlignPath path; /* along the first call's bases */
    MismatchCount counts;
} CMatch;

/* The gene follows the J's last base, which is before the read's position `splice`. If the read is
 * spliced past the J or has an unread stretch, it is anywhere from `from` on. */
KERNEL_DECLARE(void, constant_find,
               (AlleleList genes, const EncodedRead *read, int splice, int from, CMatch *match));

#endif
