/* Reads the command line with getopt_long, and refuses options that do not go together. */
#include "command/options.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: cudagen [OPTION]... FILE.idl...\n"
    "Writes C structs, and functions that copy them and all they point at to and from a GPU.\n"
    "For graph.idl that is graph_cudagen.h and graph_cudagen.c.\n"
    "\n"
    "  -o, --output DIR    write into DIR instead of the current folder\n"
    "  -I, --include DIR   look for imported files in DIR too\n"
    "      --lang c|c++    with c++, write one C++17 header, graph_cudagen.hpp\n"
    "      --mpi           also write graph_cudagen_mpi.h, which sends them between MPI ranks\n"
    "      --depfile FILE  also write the outputs' dependencies, for Make or Ninja\n"
    "      --check         write nothing; fail if an output is missing or out of date\n"
    "      --explain       write nothing; print what is copied for each field, and which way\n"
    "      --dot           write nothing; print the types as a graph for Graphviz\n"
    "      --runtime DIR   write the runtime into DIR, as one C file and its headers\n"
    "  -h, --help          print this\n"
    "      --version       print the version\n"
    "\n"
    "Exit status: 0 done, 1 bad input or stale output, 2 bad usage.\n";

enum {
    OPTION_LANG = 256,
    OPTION_MPI,
    OPTION_DEPFILE,
    OPTION_CHECK,
    OPTION_EXPLAIN,
    OPTION_DOT,
    OPTION_RUNTIME,
    OPTION_VERSION
};

static const struct option long_options[] = {
    {"output", required_argument, NULL, 'o'},
    {"include", required_argument, NULL, 'I'},
    {"lang", required_argument, NULL, OPTION_LANG},
    {"mpi", no_argument, NULL, OPTION_MPI},
    {"depfile", required_argument, NULL, OPTION_DEPFILE},
    {"check", no_argument, NULL, OPTION_CHECK},
    {"explain", no_argument, NULL, OPTION_EXPLAIN},
    {"dot", no_argument, NULL, OPTION_DOT},
    {"runtime", required_argument, NULL, OPTION_RUNTIME},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {NULL, 0, NULL, 0},
};

/* These return what is wrong, or NULL. An empty text means that getopt_long has said so. */

static const char *choose_task(options *chosen, task wanted)
{
    const bool clashes = chosen->task != TASK_WRITE && chosen->task != wanted;
    chosen->task = wanted;
    return clashes ? "choose one of --check, --explain and --dot" : NULL;
}

static const char *apply_option(arena *memory, options *chosen, int option)
{
    switch (option) {
    case 'o':
        chosen->output_folder = optarg;
        return *optarg == '\0' ? "-o needs a folder's name" : NULL;
    case 'I':
        APPEND(memory, chosen->import_folders, optarg);
        return *optarg == '\0' ? "-I needs a folder's name" : NULL;
    case OPTION_LANG:
        chosen->language = equal(optarg, "c") ? LANGUAGE_C : LANGUAGE_CPP;
        return is_among(optarg, " c c++ ") ? NULL
                                           : format(memory, "--lang is c or c++, not '%s'", optarg);
    case OPTION_MPI:
        chosen->with_mpi = true;
        return NULL;
    case OPTION_DEPFILE:
        chosen->depfile = optarg;
        return *optarg == '\0' ? "--depfile needs a file's name" : NULL;
    case OPTION_RUNTIME:
        chosen->runtime_folder = optarg;
        return *optarg == '\0' ? "--runtime needs a folder's name" : NULL;
    case OPTION_CHECK:
        return choose_task(chosen, TASK_CHECK);
    case OPTION_EXPLAIN:
        return choose_task(chosen, TASK_EXPLAIN);
    case OPTION_DOT:
        return choose_task(chosen, TASK_DOT);
    default:
        return "";
    }
}

/* Absolute and with a final slash. A folder that is missing is reported when its file is read. */
static const char *real_folder(arena *memory, const char *path)
{
    char resolved[PATH_MAX];
    const char *folder = path_folder(memory, path);
    if (realpath(format(memory, "%s.", folder), resolved) == NULL)
        return folder;
    return format(memory, "%s/", equal(resolved, "/") ? "" : resolved);
}

static const char *add_input(arena *memory, options *chosen, char *path)
{
    const char *folder = real_folder(memory, path);
    const char *namesake = dictionary_add(
        memory, &chosen->inputs, format(memory, "%s%s", folder, path_stem(memory, path)), path);
    if (namesake == NULL) {
        APPEND(memory, chosen->inputs, path);
        APPEND(memory, chosen->subfolders, folder);
    }
    if (namesake == NULL || equal(namesake, path))
        return NULL;
    return format(memory, "'%s' and '%s' would have the same outputs", namesake, path);
}

/* Outputs go into one folder, unless two inputs share a name. Then they keep the inputs' folders,
 * from where those part. */
static void choose_subfolders(arena *memory, options *chosen)
{
    const char **folders = chosen->subfolders.items;
    bool has_namesakes = false;
    const char *common = chosen->inputs.count > 0 ? folders[0] : "";
    for (size_t i = 0; i < chosen->inputs.count; i++) {
        has_namesakes |= dictionary_add(memory, &chosen->subfolders,
                                        path_stem(memory, chosen->inputs.items[i]), chosen) != NULL;
        while (!starts_with(folders[i], common))
            common = path_folder(memory, substring(memory, common, strlen(common) - 1));
    }
    for (size_t i = 0; i < chosen->inputs.count; i++)
        folders[i] = has_namesakes ? folders[i] + strlen(common) : "";
}

bool read_options(arena *memory, int argc, char **argv, options *chosen, int *status)
{
    /* getopt_long starts its messages with this. */
    static char name[] = "cudagen";
    argv[0] = name;

    const char *problem = NULL;
    for (int option; problem == NULL &&
                     (option = getopt_long(argc, argv, "o:I:h", long_options, NULL)) != -1;) {
        if (option == 'h' || option == OPTION_VERSION) {
            fputs(option == 'h' ? help : "cudagen " CUDAGEN_VERSION "\n", stdout);
            *status = EXIT_SUCCESS;
            return false;
        }
        problem = apply_option(memory, chosen, option);
    }
    for (int i = optind; i < argc && problem == NULL; i++)
        problem = add_input(memory, chosen, argv[i]);
    choose_subfolders(memory, chosen);
    if (problem == NULL && chosen->runtime_folder != NULL)
        problem = chosen->inputs.count > 0 || chosen->output_folder != NULL ||
                          chosen->depfile != NULL || chosen->task > TASK_CHECK
                      ? "--runtime goes alone, or with --check"
                      : NULL;
    else if (problem == NULL && chosen->inputs.count == 0)
        problem = "no input files";
    if (problem == NULL)
        return true;

    if (*problem != '\0')
        fprintf(stderr, "cudagen: %s\n", printable(memory, problem, strlen(problem)));
    fputs("Try 'cudagen --help'.\n", stderr);
    *status = EXIT_BAD_USAGE;
    return false;
}
