/* The text form of a model, igsieve-shm-model(5): a version line, then entries of four fields:
 * part, name, shape and values. */
#ifndef IGSIEVE_SHM_MODEL_TEXT_H
#define IGSIEVE_SHM_MODEL_TEXT_H

#include "base/buf.h"

#define MODEL_MAGIC "igsieve-shm-model"

typedef struct {
    Str part, name, values;
    size_t rows, columns; /* the shape "R" is R x 1 */
    uint64_t line;
} ModelEntry;

typedef struct {
    const char *file;
    VEC(ModelEntry) entries; /* views into the text */
} ModelText;

/* Does the text start with the version line, or with an entry? */
bool model_text_recognise(Str text);
/* The version line is optional, since published network weights come without one. */
ModelText model_text_parse(const char *file, Str text);
void model_text_free(ModelText *text);

const ModelEntry *model_text_find(const ModelText *text, const char *part, const char *name);
/* These stop the program if the entry is missing or is not what they ask for. */
const ModelEntry *model_text_require(const ModelText *text, const char *part, const char *name);
/* Gives rows x columns numbers; release them with free(). */
double *model_text_doubles(const ModelText *text, const char *part, const char *name, size_t rows,
                           size_t columns);

void model_text_begin(Buf *out, const char *kind);
/* Control characters in `value` become spaces. */
void model_text_put(Buf *out, const char *part, const char *name, Str value);
void model_text_put_floats(Buf *out, const char *part, const char *name, const float *values,
                           size_t rows, size_t columns, int digits);

#endif
