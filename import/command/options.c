#include "command/options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: cudagen-import [OPTION]... HEADER...\n"
    "   or: cudagen-import [OPTION]... --check FILE.idl [HEADER]...\n"
    "   or: cudagen-import [OPTION]... --update FILE.idl [HEADER]...\n"
    "Writes the extern IDL for the types of C, C++ and CUDA headers, and all that they reach.\n"
    "Extents come from the sources' allocations. Where they are in doubt it leaves a hole, [?].\n"
    "\n"
    "  -s, --source=FILE     read the allocations in FILE; may be repeated\n"
    "  -p, --build=DIR       read those of every file in DIR/compile_commands.json\n"
    "  -t, --type=NAME       describe this type (default: all that the headers define)\n"
    "  -o, --output=FILE     write to FILE, which must not exist (default: standard output)\n"
    "      --accept-guesses  fill holes with what names and comments suggest\n"
    "      --check=FILE      compare a description with its headers\n"
    "      --update=FILE     add the headers' new fields to a description\n"
    "      --lang=LANGUAGE   c, c++ or cuda (default: by the headers' names and contents)\n"
    "  -I DIR                search DIR for headers\n"
    "  -D NAME[=VALUE]       define a macro\n"
    "      --help            show this text\n"
    "      --version         show the version\n";

static _Noreturn void reject(const char *problem)
{
    if (problem != NULL)
        fprintf(stderr, "cudagen-import: %s\n", problem);
    fputs("Try 'cudagen-import --help'.\n", stderr);
    exit(2);
}

static dialect dialect_named(const char *name)
{
    static const char *const names[] = {
        [DIALECT_C] = "c", [DIALECT_CPP] = "c++", [DIALECT_CUDA] = "cuda"};
    for (dialect language = DIALECT_C; language <= DIALECT_CUDA; language++)
        if (equal(name, names[language]))
            return language;
    reject(TEXT("unknown language '%s'; write c, c++ or cuda", name));
}

static void take_option(request *wanted, int letter)
{
    switch (letter) {
    case 's':
        ADD(wanted->sources, optarg);
        break;
    case 'p':
        wanted->build = optarg;
        break;
    case 't':
        ADD(wanted->types, optarg);
        break;
    case 'o':
        wanted->output = optarg;
        break;
    case 'g':
        wanted->accepts_guesses = true;
        break;
    case 'c':
    case 'u':
        if (wanted->described != NULL)
            reject("give one --check or --update");
        wanted->described = optarg;
        wanted->updates = letter == 'u';
        break;
    case 'l':
        wanted->language = dialect_named(optarg);
        break;
    case 'I':
    case 'D':
        if (optarg[0] == '\0')
            reject(TEXT("-%c needs a value", letter));
        add_text(&heap, &wanted->compiler_options, "-%c%s", letter, optarg);
        if (letter == 'I')
            ADD(wanted->folders, optarg);
        break;
    case 'h':
        fputs(usage, stdout);
        exit(0);
    case 'v':
        puts("cudagen-import " CUDAGEN_VERSION);
        exit(0);
    default:
        reject(NULL);
    }
}

request parse_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"source", required_argument, NULL, 's'},
        {"build", required_argument, NULL, 'p'},
        {"type", required_argument, NULL, 't'},
        {"output", required_argument, NULL, 'o'},
        {"accept-guesses", no_argument, NULL, 'g'},
        {"check", required_argument, NULL, 'c'},
        {"update", required_argument, NULL, 'u'},
        {"lang", required_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {NULL, 0, NULL, 0},
    };
    request wanted = {0};
    bool follows_source = false;
    /* The leading '-' keeps the order, so that `--source *.c` takes all that the shell gives. */
    for (int letter; (letter = getopt_long(argc, argv, "-s:p:t:o:I:D:h", options, NULL)) != -1;) {
        if (letter == 1 && follows_source && is_source_file(optarg))
            letter = 's';
        follows_source = letter == 's';
        if (letter == 1)
            ADD(wanted.headers, optarg);
        else
            take_option(&wanted, letter);
    }
    while (optind < argc)
        ADD(wanted.headers, argv[optind++]);
    if (wanted.headers.count == 0 && wanted.described == NULL)
        reject("no header given");
    if (wanted.described != NULL && (wanted.output != NULL || wanted.types.count > 0))
        reject("--check and --update take their types from the description, and no --output");
    return wanted;
}
