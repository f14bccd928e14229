#include "figure/book.h"

#include "base/embed.h"

EMBED(page_html, "../figure/page/book.html");
EMBED(page_style, "../figure/page/book.css");
EMBED(page_model, "../figure/page/model.js");
EMBED(page_elements, "../figure/page/elements.js");
EMBED(page_summary, "../figure/page/summary.js");
EMBED(page_clusters, "../figure/page/clusters.js");
EMBED(page_subjects, "../figure/page/subjects.js");
EMBED(page_main, "../figure/page/main.js");

/* D3 comes from the system, by a copy in the build folder that mk/figures.mk makes. */
#undef DATA_DIR
#define DATA_DIR "common/figure"
EMBED(page_d3, "d3.min.js");

/* Copies the template up to its next slot, an empty comment. */
static void copy_to_slot(Str *template, Buf *page)
{
    static const char SLOT[] = "/**/";
    const char *slot = memmem(template->at, template->len, SLOT, strlen(SLOT));
    size_t end = slot ? (size_t)(slot - template->at) : template->len;
    buf_str(page, str_slice(*template, 0, end));
    *template = str_slice(*template, end + strlen(SLOT), template->len);
}

void book_page(Str json, Buf *page)
{
    Str template = EMBEDDED(page_html);
    const Str fillings[] = {EMBEDDED(page_style),    json,
                            EMBEDDED(page_d3),       EMBEDDED(page_model),
                            EMBEDDED(page_elements), EMBEDDED(page_summary),
                            EMBEDDED(page_clusters), EMBEDDED(page_subjects),
                            EMBEDDED(page_main)};
    for (size_t i = 0; i < COUNT_OF(fillings); i++) {
        copy_to_slot(&template, page);
        buf_str(page, fillings[i]);
    }
    buf_str(page, template);
}
