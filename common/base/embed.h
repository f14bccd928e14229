/* Compiles a file of common/data into a program:
 *
 *     EMBED(hh_s5f, "HH_S5F.tsv");      at file scope
 *     Str text = EMBEDDED(hh_s5f);
 *
 * The compiler does not report the dependency, so the Makefile states it for the object.
 */
#ifndef IGSIEVE_BASE_EMBED_H
#define IGSIEVE_BASE_EMBED_H

#include "base/str.h"

#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n"                                                               \
            ".balign 64\n" #name "_start: .incbin \"" DATA_DIR "/" file "\"\n" #name               \
            "_end: .zero 64\n"                                                                     \
            ".popsection");                                                                        \
    extern const char name##_start[] __attribute__((visibility("hidden")));                        \
    extern const char name##_end[] __attribute__((visibility("hidden")))

#define EMBEDDED(name) ((Str){name##_start, (size_t)(name##_end - name##_start)})

#endif
