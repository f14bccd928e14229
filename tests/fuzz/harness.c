/* A refusal ends a filter, but must not end the fuzzer: it jumps back here, and whatever the parser
 * had allocated is released for it. */
#include "harness.h"

#include "base/buf.h"
#include "germline/loader.h"
#include "io/dialect/schema.h"

#include <sanitizer/allocator_interface.h>
#include <setjmp.h>

enum { MAX_BLOCKS = 1 << 16 };

static jmp_buf refusal;
static _Thread_local bool tracking;
static void *blocks[MAX_BLOCKS];
static size_t n_blocks;

static void note_malloc(const volatile void *block, size_t size)
{
    (void)size;
    if (tracking && n_blocks < MAX_BLOCKS)
        blocks[n_blocks++] = (void *)block;
}

static void note_free(const volatile void *block)
{
    for (size_t i = n_blocks; tracking && i-- > 0;) {
        if (blocks[i] == block) {
            blocks[i] = blocks[--n_blocks];
            return;
        }
    }
}

static void jump_back(void *unused)
{
    (void)unused;
    longjmp(refusal, 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool ready;
    if (!ready) {
        diag_init("fuzz", true);
        diag_set_gate(jump_back, NULL);
        /* These tables are built once, and have to stay. */
        schema_kind(STR(""));
        for (Species species = 0; species < N_SPECIES; species++)
            records_built_in(species);
        ready = __sanitizer_install_malloc_and_free_hooks(note_malloc, note_free);
    }
    n_blocks = 0;
    tracking = true;
    if (setjmp(refusal) == 0) {
        Buf bytes = {0};
        buf_str(&bytes, (Str){(const char *)data, size});
        parse(buf_view(&bytes));
        buf_free(&bytes);
        tracking = false;
        return 0;
    }
    tracking = false;
    while (n_blocks)
        free(blocks[--n_blocks]);
    return 0;
}
