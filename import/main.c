/* cudagen-import: writes the first description of structs that a C header defines. */
#include "describe.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: cudagen-import [OPTION]... HEADER...\n"
    "Writes the extern IDL for the structs of C headers, and for all that they reach.\n"
    "Each pointer whose length the header does not state gets a hole, [?], and a guess.\n"
    "\n"
    "  -t, --type=NAME    describe this struct (default: all that the headers define)\n"
    "  -o, --output=FILE  write to FILE, which must not exist (default: standard output)\n"
    "  -I DIR             search DIR for headers\n"
    "  -D NAME[=VALUE]    define a macro\n"
    "      --help         show this text\n"
    "      --version      show the version\n";

typedef struct request {
    strings headers, types, clang_arguments;
    const char *output;
} request;

static void add(strings *list, const char *item)
{
    list->items[list->count++] = item;
}

static _Noreturn void reject_usage(void)
{
    fputs("Try 'cudagen-import --help'.\n", stderr);
    exit(2);
}

static request parse_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"type", required_argument, NULL, 't'},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {NULL, 0, NULL, 0},
    };
    const size_t room = 2 * (size_t)argc * sizeof(const char *);
    request wanted = {{allocate(room), 0}, {allocate(room), 0}, {allocate(room), 0}, NULL};
    add(&wanted.clang_arguments, "-fparse-all-comments");
    add(&wanted.clang_arguments, "-fretain-comments-from-system-headers");

    for (int letter; (letter = getopt_long(argc, argv, "t:o:I:D:h", options, NULL)) != -1;) {
        switch (letter) {
        case 't':
            add(&wanted.types, optarg);
            break;
        case 'o':
            wanted.output = optarg;
            break;
        case 'I':
        case 'D':
            add(&wanted.clang_arguments, format("-%c", letter));
            add(&wanted.clang_arguments, optarg);
            break;
        case 'h':
            fputs(usage, stdout);
            exit(0);
        case 'v':
            puts("cudagen-import " CUDAGEN_VERSION);
            exit(0);
        default:
            reject_usage();
        }
    }
    while (optind < argc)
        add(&wanted.headers, argv[optind++]);
    if (wanted.headers.count == 0) {
        fputs("cudagen-import: no header given\n", stderr);
        reject_usage();
    }
    return wanted;
}

/* An existing file may hold holes that someone has settled. */
static FILE *create(const char *path)
{
    FILE *file = fopen(path, "wx");
    if (file == NULL && errno == EEXIST)
        fail("%s exists already; remove it or choose another name", path);
    if (file == NULL)
        fail("%s: %s", path, strerror(errno));
    return file;
}

int main(int argc, char **argv)
{
    const request wanted = parse_options(argc, argv);
    header parsed = parse_headers(wanted.headers, wanted.clang_arguments);
    const cursors structs = choose_structs(&parsed, wanted.types);

    FILE *out = wanted.output != NULL ? create(wanted.output) : stdout;
    const size_t unsettled = describe(out, &parsed, structs);
    if (ferror(out) || fclose(out) != 0) {
        const int error = errno;
        if (wanted.output != NULL)
            remove(wanted.output);
        fail("cannot write the description: %s", strerror(error));
    }
    if (unsettled > 0)
        fprintf(stderr, "cudagen-import: %zu %s to settle\n", unsettled,
                unsettled == 1 ? "field" : "fields");

    close_header(&parsed);
    release_all();
    return 0;
}
