/* The files around what the emitters write. */
#include "generate.h"

#include "emit.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* The version of cudagen_walk.h that the output is written for. */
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

static const char *own_includes(const generator *g)
{
    static const char *const headers[] = {[HEADER_BOOL] = "stdbool.h",
                                          [HEADER_VECTORS] = "vector_types.h",
                                          [HEADER_COMPLEX] = "cuComplex.h",
                                          [HEADER_HALF] = "cuda_fp16.h",
                                          [HEADER_BFLOAT] = "cuda_bf16.h"};
    strings lines = {0};
    ADD(g, lines, "#include \"cudagen_numbers.h\"");
    for (size_t i = 0; i < g->unit->declarations.count; i++)
        if (has_columns(g->unit->declarations.items[i]))
            add_once(g->memory, &lines, "#include \"cudagen_columns.h\"");
    for (size_t i = 0; i < g->unit->builtins.count; i++) {
        const header needed = g->unit->builtins.items[i]->builtin.header;
        if (needed != HEADER_BOOL || !g->is_cpp)
            add_once(g->memory, &lines, FORMAT(g, "#include <%s>", headers[needed]));
    }
    return join(g->memory, lines, "\n");
}

static const char *other_includes(const generator *g)
{
    strings lines = {0}, stand_ins = {0};
    for (size_t i = 0; i < g->unit->builtins.count && !g->is_cpp; i++) {
        const declaration *used = g->unit->builtins.items[i];
        if (used->builtin.c_stand_in != NULL)
            ADD(g, stand_ins, "typedef %s %s;", used->builtin.c_stand_in, used->name);
    }
    if (stand_ins.count > 0)
        APPEND(g->memory, lines,
               EXPAND(g, "stand_ins", {"typedefs", join(g->memory, stand_ins, "\n")}));
    for (size_t i = 0; i < g->unit->includes.count; i++)
        ADD(g, lines, "#include %s", g->unit->includes.items[i]);
    for (size_t i = 0; i < g->unit->imports.count; i++)
        ADD(g, lines, "#include \"%s\"", header_name(g, g->unit->imports.items[i]));
    return join(g->memory, lines, "\n");
}

static void emit_record(generator *g, const record *r)
{
    g->record = r;
    g->type = spell_record(g->program, r);
    g->parts = (strings){0};
    emit_descriptor(g, emit_record_checks(g));
    if (r->columns != NULL)
        emit_schema(g);
    emit_interface(g);
    if (g->is_cpp)
        APPEND(g->memory, g->descriptions,
               EXPAND(g, "description", {"template_parameters", template_parameters(g)},
                      {"type", g->type}, {"members", join(g->memory, g->parts, "\n")}));
}

static const char *all_definitions(const generator *g)
{
    const char *code = join(g->memory, g->definitions, "\n\n");
    if (g->has_checks)
        code = FORMAT(g, "%s\n\n%s", expand(g, "checks", NULL), code);
    return g->has_checks || g->needs_quiet ? EXPAND(g, "quiet", {"code", code}) : code;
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
        ADD(g, includes, "#include \"%s\"", mpi_header_name(g, g->unit->imports.items[i]));
    const char *text =
        EXPAND(g, g->is_cpp ? "mpi.hpp" : "mpi.h", {"banner", banner(g)}, {"guard", guard_name(g)},
               {"includes", join(memory, includes, "\n")},
               {"declarations", join(memory, g->mpi.declarations, "\n")},
               {"signers", EXPAND(g, "quiet", {"code", join(memory, g->mpi.signers, "\n\n")})},
               {"messages", join(memory, g->mpi.messages, "\n\n")});
    return (output_file){mpi_header_name(g, g->unit), wrap_lines(memory, text)};
}

static output_files generate_files(const program *whole, bool with_mpi)
{
    arena *memory = whole->memory;
    generator *g = NEW(memory, generator, memory, whole, LAST(whole->units),
                       .is_cpp = whole->language == LANGUAGE_CPP, .mpi.is_wanted = with_mpi);
    choose_locals(g);
    strings types = {0};
    const char *own_types = emit_types(g);
    if (*own_types != '\0')
        APPEND(memory, types, own_types);
    for (size_t i = 0; i < g->unit->declarations.count; i++) {
        const declaration *declared = g->unit->declarations.items[i];
        if (has_columns(declared))
            APPEND(memory, types, emit_view(g, declared->record));
        if (declared->kind == DECLARED_RECORD)
            emit_record(g, declared->record);
        else if (declared->is_extern)
            emit_extern_checks(g, declared);
    }

    const char *header_file = header_name(g, g->unit);
    const hole first_line = {"banner", banner(g)}, guard = {"guard", guard_name(g)};
    const hole definitions = {"definitions", all_definitions(g)};
    const char *header_text = EXPAND(
        g, g->is_cpp ? "header.hpp" : "header.h", first_line, guard, definitions,
        {"types", join(memory, types, "\n\n")}, {"own_includes", own_includes(g)},
        {"includes", other_includes(g)},
        {"version", EXPAND(g, "version", {"number", INTERFACE_NUMBER})},
        {"globals", join(memory, g->header_globals, "\n")},
        {"descriptions", join(memory, g->descriptions, "\n\n")},
        {"interface", join(memory, g->interface, "\n\n")}, {"transfers", emit_specialisations(g)});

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
