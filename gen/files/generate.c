/* Runs each emitter on each declaration of a file, and fills the files' templates with the results.
 */
#include "files/generate.h"

#include "columns/columns.h"
#include "files/interface.h"
#include "walkers/descriptors.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* The number of the cudagen_interface header that the output is written for. */
#define INTERFACE_NUMBER "2"

static const char *header_name(const generator *g, const unit *of)
{
    return FORMAT(g, "%s_cudagen.%s", path_stem(g->memory, of->file->path),
                  g->is_cpp ? "hpp" : "h");
}

static uint32_t hash_text(uint32_t hash, const char *text)
{
    do
        hash = (hash ^ (unsigned char)*text) * 16777619U; /* FNV-1a */
    while (*text++ != '\0');
    return hash;
}

/* Files of one name in different folders declare different things, so those are hashed too. */
static const char *guard_name(const generator *g)
{
    const char *file = header_name(g, g->unit);
    uint32_t hash = hash_text(2166136261U, file);
    for (size_t i = 0; i < g->unit->declarations.count; i++)
        if (g->unit->declarations.items[i]->name != NULL)
            hash = hash_text(hash, g->unit->declarations.items[i]->name);
    char *guard = FORMAT(g, "CUDAGEN_%s_%08" PRIX32,
                         as_identifier(g->memory, path_stem(g->memory, g->unit->file->path)), hash);
    for (char *at = guard; *at != '\0'; at++)
        *at = (char)toupper((unsigned char)*at);
    return guard;
}

static const char *banner(const generator *g)
{
    const char *name = base_name(g->unit->file->path);
    name = span_text(g->memory, (span){&(source){.text = name}, 0, strlen(name)});
    return emit_comment(g,
                        FORMAT(g, "%sfrom %s. Do not edit.", &GENERATED_MARK[strlen("/* ")], name));
}

static bool has_columns(const declaration *declared)
{
    return declared->record != NULL && declared->record->columns != NULL;
}

/* The headers of CUDA's own types. */
static strings cuda_includes(const generator *g)
{
    static const char *const headers[] = {[HEADER_VECTORS] = "vector_types.h",
                                          [HEADER_COMPLEX] = "cuComplex.h",
                                          [HEADER_HALF] = "cuda_fp16.h",
                                          [HEADER_BFLOAT] = "cuda_bf16.h"};
    strings lines = {0}, stand_ins = {0};
    for (size_t i = 0; i < g->unit->builtins.count; i++) {
        const declaration *used = g->unit->builtins.items[i];
        if (used->builtin.header != HEADER_BOOL)
            add_once(g->memory, &lines, FORMAT(g, "#include <%s>", headers[used->builtin.header]));
        if (used->builtin.c_stand_in != NULL)
            ADD(g, stand_ins, "typedef %s %s;", used->builtin.c_stand_in, used->name);
    }
    if (g->is_cpp || lines.count == 0)
        return lines;

    strings for_c = {0};
    ADD(g, for_c, "#ifdef __cplusplus\nextern \"C++\" {\n#endif\n%s\n#ifdef __cplusplus\n}",
        join(g->memory, lines, "\n"));
    if (stand_ins.count > 0)
        ADD(g, for_c, "#else /* CUDA defines these in C++ only. C gets their bits. */\n%s",
            join(g->memory, stand_ins, "\n"));
    ADD(g, for_c, "#endif");
    return for_c;
}

static bool has_namesake(const generator *g, const unit *of)
{
    for (size_t i = 0; i < g->program->units.count; i++) {
        const unit *other = g->program->units.items[i];
        if (other != of && equal(header_name(g, other), header_name(g, of)))
            return true;
    }
    return false;
}

/* A build may keep its outputs in folders like their inputs', or put them all in one. */
static const char *include_import(const generator *g, size_t index, const char *file)
{
    const char *folder = g->unit->import_folders.items[index];
    if (*folder == '\0' || has_namesake(g, g->unit->imports.items[index]))
        return FORMAT(g, "#include \"%s%s\"", folder, file);
    return FORMAT(g,
                  "#if __has_include(\"%s%s\")\n#include \"%s%s\"\n#else\n#include \"%s\"\n#endif",
                  folder, file, folder, file, file);
}

static const char *all_includes(const generator *g)
{
    strings lines = cuda_includes(g);
    /* Only where it is used, since older headers define a bool of their own. */
    for (size_t i = 0; i < g->unit->builtins.count && !g->is_cpp; i++)
        if (g->unit->builtins.items[i]->builtin.header == HEADER_BOOL)
            ADD(g, lines, "#include <stdbool.h>");
    for (size_t i = 0; i < g->unit->includes.count; i++)
        ADD(g, lines, "#include %s", g->unit->includes.items[i]);
    for (size_t i = 0; i < g->unit->imports.count; i++)
        APPEND(g->memory, lines, include_import(g, i, header_name(g, g->unit->imports.items[i])));
    const char *text = join(g->memory, lines, "\n");
    return g->is_cpp && lines.count > 0 ? FORMAT(g, "extern \"C++\" {\n%s\n}", text) : text;
}

static void emit_record(generator *g, const record *r)
{
    g->record = r;
    g->type = spell_record(g->program, r);
    g->declared = (strings){0};
    emit_listed_functions(g, &r->body);
    if (g->is_cpp)
        describe_class(g);
    emit_descriptor(g, emit_record_checks(g));
    if (r->columns != NULL)
        emit_schema(g);
    emit_interface(g);
    if (!g->is_cpp)
        return;
    const strings tags = member_tags(g, "struct ");
    const char *before = r->template_parameters.count > 0
                             ? FORMAT(g, "%s;", join(g->memory, tags, "; "))
                             : exposure_of(g, r->self->type);
    const char *head = FORMAT(
        g, "template <%s> struct cudagen::description<%s> : cudagen_detail::cudagen_defaults",
        template_parameters(g), g->type);
    ADD(g, g->descriptions, "%s%s%s", tags.count > 0 ? before : "", tags.count > 0 ? "\n" : "",
        braced(g, head, g->declared, ""));
}

static void emit_instances(generator *g)
{
    for (size_t i = 0; i < g->unit->instances.count; i++) {
        const type *instance = g->unit->instances.items[i];
        const char *exposure = exposure_of(g, instance);
        if (*exposure != '\0')
            APPEND(g->memory, g->descriptions, exposure);
        ADD(g, g->definitions, "CUDAGEN_INSTANCE(%s_%zu, %s)", guard_name(g), i,
            spell_instance(g, instance));
    }
}

/* A definition of one line, such as a plain descriptor, needs no blank line after it. */
static const char *all_definitions(const generator *g)
{
    strings lines = {0};
    for (size_t i = 0; i < g->definitions.count; i++) {
        if (i > 0 && strchr(LAST(lines), '\n') != NULL)
            APPEND(g->memory, lines, "");
        APPEND(g->memory, lines, g->definitions.items[i]);
    }
    return join(g->memory, lines, "\n");
}

static const char *mpi_header_name(const generator *g, const unit *of)
{
    return FORMAT(g, "%s_cudagen_mpi.%s", path_stem(g->memory, of->file->path),
                  g->is_cpp ? "hpp" : "h");
}

static output_file mpi_header(const generator *g)
{
    arena *memory = g->memory;
    strings includes = {0};
    ADD(g, includes, "#include \"%s\"", header_name(g, g->unit));
    for (size_t i = 0; i < g->unit->imports.count; i++)
        APPEND(memory, includes,
               include_import(g, i, mpi_header_name(g, g->unit->imports.items[i])));
    const char *text = EXPAND(g, "mpi.h", {"banner", banner(g)}, {"guard", guard_name(g)},
                              {"includes", join(memory, includes, "\n")},
                              {"messages", join(memory, g->messages, "\n")});
    return (output_file){mpi_header_name(g, g->unit), wrap_lines(memory, text)};
}

static output_files generate_files(const program *whole, bool with_mpi)
{
    arena *memory = whole->memory;
    generator *g = NEW(memory, generator, memory, whole, LAST(whole->units),
                       .is_cpp = whole->language == LANGUAGE_CPP, .with_mpi = with_mpi);
    choose_locals(g);
    strings sections = {0}, exposed = {0};
    emit_exposed_types(g, &exposed);
    if (exposed.count > 0)
        ADD(g, sections, "CUDAGEN_BEGIN_CLASSES\n%s\nCUDAGEN_END_CLASSES",
            join(memory, exposed, "\n"));
    const char *own_types = emit_types(g);
    if (*own_types != '\0')
        APPEND(memory, sections, own_types);
    for (size_t i = 0; i < g->unit->declarations.count; i++) {
        const declaration *declared = g->unit->declarations.items[i];
        if (has_columns(declared))
            APPEND(memory, sections, emit_view(g, declared->record));
        if (declared->kind == DECLARED_RECORD)
            emit_record(g, declared->record);
        else if (declared->is_extern)
            emit_extern_checks(g, declared);
    }
    emit_instances(g);

    const char *header_file = header_name(g, g->unit);
    const hole first_line = {"banner", banner(g)}, guard = {"guard", guard_name(g)};
    const hole definitions = {"definitions", all_definitions(g)};
    const char *header_text =
        EXPAND(g, g->is_cpp ? "header.hpp" : "header.h", first_line, guard, definitions,
               {"types", join(memory, sections, "\n\n")}, {"includes", all_includes(g)},
               {"number", INTERFACE_NUMBER}, {"globals", join(memory, g->header_globals, "\n")},
               {"descriptions", join(memory, g->descriptions, "\n\n")},
               {"interface", join(memory, g->interface, "\n")});

    output_files files = {0};
    APPEND(memory, files, {header_file, wrap_lines(memory, header_text)});
    if (!g->is_cpp)
        APPEND(memory, files,
               {FORMAT(g, "%s_cudagen.c", path_stem(memory, g->unit->file->path)),
                wrap_lines(memory, EXPAND(g, "source.c", first_line, guard, definitions,
                                          {"header", header_file},
                                          {"globals", join(memory, g->source_globals, "\n")}))});
    if (with_mpi)
        APPEND(memory, files, mpi_header(g));
    return files;
}

output_files generate(const program *whole)
{
    return generate_files(whole, false);
}

output_files generate_with_mpi(const program *whole)
{
    return generate_files(whole, true);
}
