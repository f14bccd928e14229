#include "base/options.h"

#include "base/files.h"
#include "base/number.h"
#include "base/report.h"
#include "base/threads.h"

#include <errno.h>
#include <getopt.h>
#include <gsl/gsl_errno.h>
#include <signal.h>
#include <stdio.h>

enum { MAX_OPTIONS = 64, LONG_ONLY = 256, HELP_COLUMN = 28 };

static const char *output_path, *report_path;
static int64_t threads;
static bool quiet, wants_help, wants_version;

static const Option COMMON_OPTIONS[] = {
    {"output", 'o', "FILE", .help = "write here, once complete; .gz compresses",
     .text = &output_path},
    {"report", 0, "FILE", .help = "write counts, notices and findings here, as a table",
     .text = &report_path},
    {"threads", 't', "N", .help = "worker threads (default: the CPUs available)", 1, MAX_THREADS,
     .integer = &threads},
    {"quiet", 'q', .help = "print only errors on stderr", .flag = &quiet},
    {"help", 'h', .help = "show this help", .flag = &wants_help},
    {"version", .help = "show the version", .flag = &wants_version},
    {0}};

static const Option *known[MAX_OPTIONS];
static const char *given[MAX_OPTIONS]; /* the last value of each, or NULL */
static size_t n_known;
static Arena lists;

static void set_number(const Option *option, const char *text)
{
    double value = 0;
    if (option->integer ? !parse_integer(str_of(text), option->integer)
                        : !parse_real(str_of(text), option->real))
        fail_usage("--%s takes a %s, not '%s'", option->name,
                   option->integer ? "whole number" : "number", text);
    value = option->integer ? (double)*option->integer : *option->real;
    if (value < option->min || value > option->max)
        fail_usage("--%s must be from %.15g to %.15g, not %s", option->name, option->min,
                   option->max, text);
}

static void set_choice(const Option *option, const char *text)
{
    *option->choice = word_number(option->argument, '|', str_of(text));
    if (*option->choice < 0)
        fail_usage("--%s takes one of %s, not '%s'", option->name, option->argument, text);
}

TextList option_names(const char *option, const char *list)
{
    Str rest = str_of(list ? list : "");
    const char **names = arena_alloc(&lists, rest.len, sizeof *names);
    size_t count = 0;
    for (Str name; str_next(&rest, ',', &name); count++) {
        names[count] = str_keep(&lists, str_trim(name)).at;
        if (!*names[count])
            fail_usage("--%s takes names joined by commas, not '%s'", option, list);
    }
    return (TextList){names, count};
}

/* Words of one letter need no commas: VJ is V,J. */
static void set_subset(const Option *option, const char *text)
{
    TextList names = option_names(option->name, text);
    *option->subset = 0;
    for (size_t i = 0; i < names.len; i++) {
        Str name = str_of(names.at[i]);
        size_t step = word_number(option->argument, ',', name) < 0 ? 1 : name.len;
        for (size_t at = 0; at < name.len; at += step) {
            int number = word_number(option->argument, ',', str_slice(name, at, at + step));
            if (number < 0)
                fail_usage("--%s takes some of %s, not '%s'", option->name, option->argument,
                           name.at);
            *option->subset |= 1U << number;
        }
    }
}

static void set_option(const Option *option, const char *text, size_t most_repeats)
{
    if (option->flag) {
        *option->flag = true;
    } else if (!*text) {
        fail_usage("--%s needs a value, and got an empty one", option->name);
    } else if (option->text) {
        *option->text = text;
    } else if (option->choice) {
        set_choice(option, text);
    } else if (option->subset) {
        set_subset(option, text);
    } else if (option->list) {
        if (!option->list->at)
            option->list->at = arena_alloc(&lists, most_repeats, sizeof(char *));
        ((const char **)option->list->at)[option->list->len++] = text;
    } else {
        set_number(option, text);
    }
}

static void print_help(const Program *program)
{
    printf("Usage: %s [OPTION]...%s%s\n%s\n\n", program->name, *program->operands ? " " : "",
           program->operands, program->summary);
    for (size_t i = 0; i < n_known; i++) {
        const Option *option = known[i];
        int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        width += printf("--%s", option->name);
        if (!option->flag)
            width += printf(" %s", option->argument);
        if (width > HELP_COLUMN - 2) {
            putchar('\n');
            width = 0;
        }
        printf("%*s%s", HELP_COLUMN - width, "", option->help);
        if (option->fallback)
            printf(" (default: %s)", option->fallback);
        putchar('\n');
    }
    printf("\nSee 'man %s' and 'man 7 igsieve'.\n", program->name);
}

static void check_operands(const Program *program, TextList operands)
{
    Str names = str_of(program->operands), name;
    size_t allowed = 0;
    for (; str_next(&names, ' ', &name); allowed++)
        if (allowed >= operands.len && !str_starts_with(name, "["))
            fail_usage(STR_FORMAT " is missing; try '%s --help'", STR_ARGS(name), program->name);
    if (operands.len > allowed && !strstr(program->operands, "..."))
        fail_usage("unexpected operand '%s'; try '%s --help'", operands.at[allowed], program->name);
}

static void add_options(const Option *options)
{
    for (; options && options->name; options++) {
        if (n_known == MAX_OPTIONS)
            abort();
        known[n_known++] = options;
        if (options->fallback)
            set_option(options, options->fallback, 1);
    }
}

static int getopt_code(size_t index)
{
    return known[index]->letter ? known[index]->letter : LONG_ONLY + (int)index;
}

/* A program's own choice may share a common option's name, as geneusage's --report does. A value
 * that is none of its words is then the common option's. */
static size_t option_for_value(size_t index, const char *value)
{
    if (known[index]->choice && word_number(known[index]->argument, '|', str_of(value)) < 0)
        for (size_t later = index + 1; later < n_known; later++)
            if (strcmp(known[later]->name, known[index]->name) == 0)
                return later;
    return index;
}

static VEC(const char *) option_values; /* of every option given, however it was written */

static void read_arguments(const Program *program, int argc, char **argv)
{
    struct option longs[MAX_OPTIONS + 1] = {{0}};
    char shorts[2 * MAX_OPTIONS + 2] = ":";
    for (size_t i = 0, end = 1; i < n_known; i++) {
        longs[i] = (struct option){known[i]->name, !known[i]->flag, NULL, getopt_code(i)};
        if (known[i]->letter)
            shorts[end++] = known[i]->letter;
        if (known[i]->letter && !known[i]->flag)
            shorts[end++] = ':';
    }
    for (int code; (code = getopt_long(argc, argv, shorts, longs, NULL)) != -1;) {
        size_t i = 0;
        while (i < n_known && getopt_code(i) != code)
            i++;
        if (code == ':')
            fail_usage("%s needs a value; try '%s --help'", argv[optind - 1], program->name);
        if (i == n_known && optopt > 0 && optopt < LONG_ONLY && !strchr(shorts, optopt))
            fail_usage("unknown option '-%c'; try '%s --help'", optopt, program->name);
        if (i == n_known)
            fail_usage("unknown option '%s'; try '%s --help'", argv[optind - 1], program->name);
        i = option_for_value(i, optarg);
        if (given[i] && (known[i]->text || known[i]->subset) && strcmp(given[i], optarg) != 0)
            fail_usage("--%s is given twice; it takes one %s", known[i]->name,
                       known[i]->text ? known[i]->argument : "list, joined by commas");
        given[i] = known[i]->flag ? "" : optarg;
        set_option(known[i], optarg, (size_t)argc);
        vec_push(&option_values, given[i]);
    }
}

/* GSL's own handler aborts, which leaves no message of ours and no report. An underflow is no
 * fault: the result is then 0, which is the nearest double. */
static void fail_in_gsl(const char *reason, const char *file, int line, int error)
{
    if (error != GSL_EUNDRFLW)
        fail("the numbers are beyond what can be computed (%s, in GSL's %s:%d); check the input "
             "for extreme values",
             reason, file, line);
}

/* The report replaces its file, which must therefore be no other file of the command. */
static void open_report(const Program *program, TextList operands)
{
    if (name_asks_for_gzip(report_path))
        fail_usage("--report writes plain text; give a name that does not end in .gz");
    struct stat report, input;
    bool is_file = descriptor_named(report_path) < 0;
    bool taken = is_file && output_path && strcmp(output_path, report_path) == 0;
    if (is_file && stat(report_path, &report) == 0) {
        for (int fd = STDIN_FILENO; fd <= STDOUT_FILENO; fd++)
            taken |= fstat(fd, &input) == 0 && path_is_file(report_path, &input);
        for (size_t i = 0; i < operands.len; i++)
            taken |= path_is_file(operands.at[i], &report);
        for (size_t i = 0; i < option_values.len; i++)
            taken |=
                option_values.at[i] != report_path && path_is_file(option_values.at[i], &report);
    }
    if (!taken && !report_open(program->name, report_path))
        fail_at(report_path, 0, "cannot write: %s", strerror(errno));
    /* Two names of a new file can be compared only now that it exists. */
    if (taken || (is_file && stat(report_path, &report) == 0 && path_is_file(output_path, &report)))
        fail_usage("--report would replace %s, which is an input or the output", report_path);
}

TextList options_parse(const Program *program, int argc, char **argv)
{
    diag_init(program->name, false);
    gsl_set_error_handler(fail_in_gsl);
    signal(SIGPIPE, SIG_DFL); /* a closed pipe ends the program quietly, whatever the parent set */
    add_options(program->options);
    add_options(COMMON_OPTIONS);
    read_arguments(program, argc, argv);
    if (wants_help || wants_version) {
        if (wants_help)
            print_help(program);
        else
            printf("%s (igsieve) %s\n", program->name, PACKAGE_VERSION);
        if (fflush(stdout) != 0)
            fail_at("stdout", 0, "cannot write: %s", strerror(errno));
        exit(0);
    }
    diag_init(program->name, quiet);
    threads_set((size_t)threads);
    TextList operands = {(const char *const *)argv + optind, (size_t)(argc - optind)};
    check_operands(program, operands);
    name_asks_for_gzip(output_path); /* refuses a wrong name before the work, not after it */
    if (report_path)
        open_report(program, operands);
    return operands;
}

bool option_given(const char *name)
{
    for (size_t i = 0; i < n_known; i++)
        if (strcmp(known[i]->name, name) == 0)
            return given[i] != NULL;
    abort(); /* the program asked about an option that it lacks */
}

const char *option_output_path(void)
{
    return output_path;
}

TextList first_operand(TextList operands, const char *name)
{
    if (operands.len == 1 && strcmp(operands.at[0], "-") == 0)
        fail_usage("%s must be a file when the other input comes on stdin", name);
    return (TextList){operands.at, 1};
}
