/*
 * CUDA is parsed as C++, because each clang understands only the toolkits that are older than it.
 * A kernel launch is then an error, but one that holds no allocation.
 */
#include "clang/parse.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>

static const char prelude_name[] = "/cudagen-import-prelude.h";
static const char prelude[] = "#pragma clang system_header\n"
                              "#if CUDAGEN_IMPORT_CUDA && __has_include(<cuda_runtime.h>)\n"
                              "#include <cuda_runtime.h>\n"
                              "#include <device_launch_parameters.h>\n"
                              "#else\n"
                              "#define __host__\n"
                              "#define __device__\n"
                              "#define __constant__\n"
                              "#define __shared__\n"
                              "#define __global__\n"
                              "#define __managed__\n"
                              "#define __forceinline__ inline\n"
                              "#define __align__(n) __attribute__((aligned(n)))\n"
                              "#endif\n"
                              "#undef __launch_bounds__\n"
                              "#define __launch_bounds__(...)\n";

static bool has_extension(const char *path, const char *extensions)
{
    const char *extension = strrchr(path, '.');
    return extension != NULL && strlen(extension) < 8 && is_among(extension, extensions);
}

dialect dialect_of(const char *path)
{
    if (has_extension(path, " .cu .cuh "))
        return DIALECT_CUDA;
    if (has_extension(path, " .cc .cpp .cxx .c++ .C .hh .hpp .hxx .h++ .H "))
        return DIALECT_CPP;
    return has_extension(path, " .c ") ? DIALECT_C : DIALECT_UNKNOWN;
}

bool is_source_file(const char *path)
{
    return has_extension(path, " .c .cc .cpp .cxx .c++ .C .cu ");
}

/*
 * libclang looks for <stddef.h> and its kin beside a clang program, which there may not be. They
 * lie beside the library; and where only the library is installed, the C compiler's serve.
 */
static void add_builtin_headers(strings *options)
{
    Dl_info library;
    glob_t found = {0};
    if (dladdr(dlsym(RTLD_DEFAULT, "clang_createIndex"), &library) != 0) {
        const char *path = library.dli_fname, *slash = strrchr(path, '/');
        const int length = slash != NULL ? (int)(slash - path) : 0;
        glob(TEXT("%.*s/clang/*/include", length, path), 0, NULL, &found);
    }
    if (found.gl_pathc > 0)
        ADD(*options, TEXT("-idirafter%s", found.gl_pathv[found.gl_pathc - 1]));
    else
        ADD(*options, "-idirafter" COMPILER_HEADERS);
    globfree(&found);
}

static strings clang_options(compilation job)
{
    static const char *const common[] = {"-w",
                                         "-ferror-limit=0",
                                         "-fparse-all-comments",
                                         "-fretain-comments-from-system-headers",
                                         "-include",
                                         prelude_name};
    strings options = {0};
    for (size_t i = 0; i < LENGTH(common); i++)
        ADD(options, common[i]);
    ADD(options, job.language == DIALECT_C ? "-xc" : "-xc++");
    if (job.language != DIALECT_C)
        ADD(options, "-std=gnu++17");
    EACH (option, job.options)
        if (!starts_with(option, "-std=") ||
            (strstr(option, "++") == NULL) == (job.language == DIALECT_C))
            ADD(options, option);

    const char *toolkit = getenv("CUDA_HOME") != NULL ? getenv("CUDA_HOME") : "/usr/local/cuda";
    ADD(options, TEXT("-idirafter%s/include", toolkit));
    ADD(options, TEXT("-idirafter%s/include/cccl", toolkit));
    ADD(options, TEXT("-DCUDAGEN_IMPORT_CUDA=%d", job.language == DIALECT_CUDA));
    add_builtin_headers(&options);
    return options;
}

static enum CXChildVisitResult note_directive(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    parsed_file *file = data;
    if (cursor.kind == CXCursor_MacroDefinition)
        *ENTRY(CXCursor, &file->macros, name_of(cursor)) = cursor;
    if (cursor.kind == CXCursor_InclusionDirective)
        ADD(file->inclusions, cursor);
    return CXChildVisit_Continue;
}

static strings errors_of(CXTranslationUnit unit)
{
    strings errors = {0};
    for (unsigned i = 0, count = clang_getNumDiagnostics(unit); i < count; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        const unsigned style = clang_defaultDiagnosticDisplayOptions();
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            ADD(errors, text_of(clang_formatDiagnostic(diagnostic, style)));
        clang_disposeDiagnostic(diagnostic);
    }
    return errors;
}

parsed_file *parse_file(compilation job, const char *text)
{
    static CXIndex index;
    if (index == NULL)
        index = clang_createIndex(0, 0);

    struct CXUnsavedFile unsaved[] = {{prelude_name, prelude, strlen(prelude)},
                                      {job.path, text, text != NULL ? strlen(text) : 0}};
    const unsigned manner =
        CXTranslationUnit_DetailedPreprocessingRecord |
        (text != NULL ? CXTranslationUnit_SkipFunctionBodies : CXTranslationUnit_KeepGoing);
    const strings options = clang_options(job);
    parsed_file *file = MAKE(parsed_file, .language = job.language);
    if (clang_parseTranslationUnit2(index, job.path, options.items, (int)options.count, unsaved,
                                    text != NULL ? 2 : 1, manner, &file->unit) != CXError_Success)
        fail("libclang could not read %s; check the options", job.path);
    file->errors = errors_of(file->unit);
    clang_visitChildren(clang_getTranslationUnitCursor(file->unit), note_directive, file);
    return file;
}

void close_file(const parsed_file *file)
{
    clang_disposeTranslationUnit(file->unit);
}

const CXCursor *find_macro(const parsed_file *file, const char *name)
{
    return dictionary_find(&heap, &file->macros, name);
}
