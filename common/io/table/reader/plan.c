/* From a file's own columns to those that filters see, by the rules of its dialect. */
#include "base/dict.h"
#include "io/table/reader/input.h"

static InputColumn *column_named(const Input *input, Str name)
{
    for (size_t i = 0; i < input->columns.len; i++)
        if (names_alike(input->columns.at[i].name, name))
            return &input->columns.at[i];
    return NULL;
}

/* The file's cell for a rule's source, or NO_COLUMN. */
static int find_source(const Input *input, const char *source)
{
    for (Str rest = str_of(source), name; str_next(&rest, '|', &name);) {
        for (size_t i = 0; i < input->names.len; i++)
            if (names_alike(input->names.at[i], name))
                return (int)i;
        const InputColumn *renamed = column_named(input, name);
        if (renamed && (!renamed->rule || renamed->rule->operation < FIRST_FILLED))
            return renamed->from[0];
    }
    return NO_COLUMN;
}

void plan_rule(Input *input, const Rule *rule)
{
    InputColumn made = {str_of(rule->column), rule->operation == RENAME ? NULL : rule,
                        .light = NO_COLUMN};
    size_t n_wanted = 0, n_found = 0;
    for (size_t i = 0; i < MAX_SOURCES; i++) {
        made.from[i] = rule->sources[i] ? find_source(input, rule->sources[i]) : NO_COLUMN;
        n_wanted += rule->sources[i] != NULL;
        n_found += made.from[i] != NO_COLUMN;
    }
    bool one_will_do = rule->operation == FIRST_FILLED || rule->operation == LOCUS;
    if (column_named(input, made.name) || n_found < (one_will_do ? 1 : n_wanted))
        return;
    if (rule->operation >= FIRST_FILLED) {
        vec_push(&input->columns, made);
        return;
    }
    for (size_t i = 0; i < input->columns.len; i++) {
        InputColumn *column = &input->columns.at[i];
        if (!column->rule && column->from[0] == made.from[0])
            *column = made;
    }
}

/* NAME_heavy and NAME_light become NAME, in a row each. */
static void pair_columns(Input *input)
{
    Buf twin = {0};
    size_t kept = 0;
    for (size_t i = 0; i < input->columns.len; i++, twin.len = 0) {
        InputColumn column = input->columns.at[i];
        Str stem =
            str_slice(column.name, 0, column.name.len - MIN(column.name.len, strlen("_heavy")));
        bool heavy = str_ends_with(column.name, "_heavy");
        buf_printf(&twin, STR_FORMAT "%s", STR_ARGS(stem), heavy ? "_light" : "_heavy");
        column.light = heavy || str_ends_with(column.name, "_light")
                           ? find_source(input, buf_cstring(&twin))
                           : NO_COLUMN;
        if (column.light != NO_COLUMN)
            column.name = stem;
        if (heavy || column.light == NO_COLUMN)
            input->columns.at[kept++] = column;
    }
    input->columns.len = kept;
    buf_free(&twin);
}

static bool has_small_letter(Str name)
{
    for (size_t i = 0; i < name.len; i++)
        if (name.at[i] != ascii_upper(name.at[i]))
            return true;
    return false;
}

/* Known names get our spelling. A header all in capitals, as Change-O's was and pRESTO's fields
 * are, goes to small letters if it has any known name. */
static void respell_names(Input *input)
{
    bool capitals = true, any_known = false;
    for (size_t i = 0; i < input->names.len; i++) {
        capitals &= input->format->has_titles || !has_small_letter(input->names.at[i]);
        any_known |= schema_name(input->names.at[i]).len > 0;
    }
    Dict taken = {0};
    for (size_t i = 0; i < input->columns.len; i++) {
        Str *name = &input->columns.at[i].name;
        if (schema_name(*name).len) {
            *name = schema_name(*name);
        } else if (capitals && any_known) {
            *name = str_keep(&input->arena, *name);
            for (char *c = (char *)name->at; *c; c++)
                *c = ascii_lower(*c);
        }
        if (dict_add(&taken, *name) != i) {
            dict_free(&taken);
            fail_at(input_name(input), 0,
                    "two columns are named " STR_FORMAT "; rename or remove one", STR_ARGS(*name));
        }
    }
    dict_free(&taken);
}

static bool is_of_dialect(const Input *input, const Dialect *dialect)
{
    return find_source(input, dialect->marks[0]) != NO_COLUMN &&
           find_source(input, dialect->marks[1]) != NO_COLUMN &&
           (!dialect->unless || find_source(input, dialect->unless) == NO_COLUMN);
}

void plan_columns(Input *input)
{
    for (size_t i = 0; i < input->names.len; i++) {
        Str name = input->names.at[i];
        if (name.len) {
            vec_push(&input->columns, (InputColumn){name, .from = {(int)i}, .light = NO_COLUMN});
            input->name_outlines[name_outline(name)] = true;
        }
    }
    if (input->columns.len == 0)
        fail_at(input_name(input), 0, "no header names the columns; add one");
    const Dialect *dialect = DIALECTS;
    while (dialect->marks[0] && !is_of_dialect(input, dialect))
        dialect++;
    input->dialect = dialect;
    if (dialect->refusal)
        fail_at(input_name(input), 0, "%s", dialect->refusal);
    if (dialect->paired)
        pair_columns(input);
    for (const Rule *rule = dialect->rules; rule && rule->column; rule++)
        plan_rule(input, rule);
    respell_names(input);
}
