/* Reads compile_commands.json. The options may be gcc's or nvcc's, so only a few are kept. */
#include "base/source.h"
#include "clang/parse.h"

#include <clang-c/CXCompilationDatabase.h>

static const char *resolve(const char *folder, const char *path)
{
    return path[0] == '/' ? path : TEXT("%s/%s", folder, path);
}

/* CMake gives nvcc its -I options in a file. */
static void add_options_file(strings *words, const char *path)
{
    const char *problem = NULL;
    const source *file = source_read(&heap, path, &problem);
    if (file == NULL)
        fail("%s: %s", path, problem);
    for (const char *at = file->text; *(at += strspn(at, " \t\n")) != '\0';) {
        for (bool is_quoted = false; *at != '\0' && (is_quoted || !strchr(" \t\n", *at)); at++) {
            is_quoted ^= *at == '"';
            arena_add_text(&heap, at, *at != '"');
        }
        const char *word = arena_finish_text(&heap);
        ADD(*words, word);
    }
}

static strings words_of(CXCompileCommand command, const char *folder)
{
    strings words = {0};
    for (unsigned i = 1; i < clang_CompileCommand_getNumArgs(command); i++) {
        const char *word = text_of(clang_CompileCommand_getArg(command, i));
        if (equal(word, "--options-file"))
            add_options_file(&words,
                             resolve(folder, text_of(clang_CompileCommand_getArg(command, ++i))));
        else
            ADD(words, word);
    }
    return words;
}

static strings useful_options(strings words, const char *folder)
{
    static const char *const with_values[] = {"-D",      "-U",         "-std=",    "-I",
                                              "-iquote", "-idirafter", "-isystem", "-include"};
    enum { FIRST_WITH_PATH = 3 };
    strings options = {0};
    for (size_t i = 0; i < words.count; i++) {
        for (size_t k = 0; k < LENGTH(with_values); k++) {
            if (!starts_with(words.items[i], with_values[k]))
                continue;
            const char *value = words.items[i] + strlen(with_values[k]);
            if (*value == '\0' && i + 1 < words.count)
                value = words.items[++i];
            if (k >= FIRST_WITH_PATH)
                value = resolve(folder, value + (*value == '='));
            ADD(options, TEXT("%s%s", with_values[k], value));
            break;
        }
    }
    return options;
}

compilations read_compile_commands(const char *folder)
{
    if (equal(base_name(folder), "compile_commands.json"))
        folder = TEXT("%.*s.", (int)(base_name(folder) - folder), folder);
    const char *path = TEXT("%s/compile_commands.json", folder), *problem = NULL;
    if (source_read(&heap, path, &problem) == NULL)
        fail("%s: %s", path, problem);

    CXCompilationDatabase_Error error;
    CXCompilationDatabase database = clang_CompilationDatabase_fromDirectory(folder, &error);
    if (error != CXCompilationDatabase_NoError)
        fail("%s is not a list of compile commands", path);
    CXCompileCommands commands = clang_CompilationDatabase_getAllCompileCommands(database);
    compilations jobs = {0};
    for (unsigned i = 0; i < clang_CompileCommands_getSize(commands); i++) {
        CXCompileCommand command = clang_CompileCommands_getCommand(commands, i);
        const char *start = text_of(clang_CompileCommand_getDirectory(command));
        const char *file = resolve(start, text_of(clang_CompileCommand_getFilename(command)));
        if (is_source_file(file) && is_first(path, file))
            ADD(jobs, {file, dialect_of(file), useful_options(words_of(command, start), start)});
    }
    clang_CompileCommands_dispose(commands);
    clang_CompilationDatabase_dispose(database);
    if (jobs.count == 0)
        fail("%s names no C, C++ or CUDA file", path);
    return jobs;
}
