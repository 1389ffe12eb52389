/* Reads a file's imports depth first, and lowers each file once, after those that it imports. */
#include "driver/compile.h"

#include "base/bounds.h"
#include "driver/lower.h"
#include "names/names.h"
#include "syntax/syntax.h"

#include <string.h>
#include <sys/stat.h>

typedef struct loaded_file {
    unit *unit;
    const struct loaded_file *importer;
    int depth;
    bool is_done;
} loaded_file;

typedef struct loader {
    lowering state;
    strings folders;
    /* Scopes in the dictionary: the files by their identity on disk, and by their outputs' name. */
    char by_identity, by_stem;
} loader;

static const unit *load(loader *files, const source *file, const loaded_file *importer);

bool is_builtin_name(const char *name)
{
    arena memory = {0};
    const bool is_found = find_builtin(&(lowering){.memory = &memory}, name) != NULL;
    arena_release(&memory);
    return is_found;
}

bool is_free_name(const char *name)
{
    return !is_builtin_name(name) && why_reserved(name, NAMES_GLOBAL, true) == NULL;
}

bool is_header(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension != NULL && is_among(extension, " .h .hpp .hh .cuh ");
}

static bool fits_in_include(const char *text)
{
    return strpbrk(text, "\"\\\n\r") == NULL && strstr(text, "??") == NULL;
}

bool can_be_included(const char *path)
{
    return fits_in_include(base_name(path));
}

static const char *includable_folder(arena *memory, const char *name)
{
    return name[0] != '/' && fits_in_include(name) ? path_folder(memory, name) : "";
}

/* The same for every path to a file. NULL if there is none. */
static const char *identity_of(arena *memory, const char *path)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return NULL;
    return format(memory, "%jx:%jx", (uintmax_t)facts.st_dev, (uintmax_t)facts.st_ino);
}

static const char *find_import(const loader *files, const char *importer, const char *name)
{
    arena *memory = files->state.memory;
    const int folder_length = name[0] == '/' ? 0 : (int)(base_name(importer) - importer);
    const char *path = format(memory, "%.*s%s", folder_length, importer, name);
    for (size_t i = 0; identity_of(memory, path) == NULL; i++) {
        if (i == files->folders.count || name[0] == '/')
            return NULL;
        path = format(memory, "%s/%s", files->folders.items[i], name);
    }
    return path;
}

static void report_cycle(const lowering *l, span place, const loaded_file *first,
                         const loaded_file *last)
{
    const char *chain = base_name(first->unit->file->path);
    for (const loaded_file *at = last; at != first->importer; at = at->importer)
        chain = format(l->memory, "%s -> %s", base_name(at->unit->file->path), chain);
    report(l->log, place, "these files import each other: %s", chain);
    advise(l->log, "move the types that need each other into one file");
}

/* Files of one name are told apart by their folders, so those must differ and be usable in C. */
static bool collides(arena *memory, const char *path, const char *name, const char *other_path)
{
    const char *own = identity_of(memory, format(memory, "%s.", path_folder(memory, path)));
    const char *other = identity_of(memory, format(memory, "%s.", path_folder(memory, other_path)));
    return own == NULL || other == NULL || equal(own, other) ||
           !equal(includable_folder(memory, name), path_folder(memory, name));
}

static const unit *import(loader *files, const loaded_file *importer, ast_name name)
{
    const lowering *l = &files->state;
    if (is_header(name.text)) {
        report(l->log, name.place, "import is for IDL files, and this is a header");
        advise(l->log, "write #include \"%s\"", name.text);
        return NULL;
    }
    const char *path = find_import(files, importer->unit->file->path, name.text);
    if (path == NULL) {
        report(l->log, name.place, "cannot find '%s'", name.text);
        advise(l->log,
               "put it beside this file, or name its folder with -I; separate folders with /");
        return NULL;
    }

    const char *identity = identity_of(l->memory, path);
    const loaded_file *known =
        identity != NULL ? dictionary_find(l->memory, &files->by_identity, identity) : NULL;
    if (known != NULL && !known->is_done)
        report_cycle(l, name.place, known, importer);
    if (known != NULL)
        return known->is_done ? known->unit : NULL;

    const loaded_file *namesake =
        dictionary_find(l->memory, &files->by_stem, path_stem(l->memory, path));
    const char *problem = NULL;
    if (namesake != NULL && collides(l->memory, path, name.text, namesake->unit->file->path))
        problem = format(l->memory, "its header would have the same name as that of '%s'",
                         namesake->unit->file->path);
    else if (!can_be_included(path))
        problem = INCLUDE_PROBLEM;
    else if (importer->depth == MAX_IMPORT_DEPTH)
        problem = format(l->memory, "imports nest too deeply; the limit is %d", MAX_IMPORT_DEPTH);

    const source *file = problem == NULL ? source_read(l->memory, path, &problem) : NULL;
    if (file != NULL)
        return load(files, file, importer);
    report(l->log, name.place, "cannot import '%s': %s", path, problem);
    return NULL;
}

static bool add_include(const lowering *l, unit *current, ast_name name)
{
    if (strstr(name.text, ".idl\"") != NULL) {
        report(l->log, name.place, "#include is for headers, and this is an IDL file");
        advise(l->log, "write import %s;", name.text);
        return false;
    }
    APPEND(l->memory, current->includes, name.text);
    return true;
}

static const unit *load(loader *files, const source *file, const loaded_file *importer)
{
    lowering *l = &files->state;
    unit *current = NEW(l->memory, unit, .file = file);
    loaded_file *entry = NEW(l->memory, loaded_file, current, importer,
                             .depth = importer != NULL ? importer->depth + 1 : 0);
    const char *identity = identity_of(l->memory, file->path);
    if (identity != NULL)
        dictionary_add(l->memory, &files->by_identity, identity, entry);
    dictionary_add(l->memory, &files->by_stem, path_stem(l->memory, file->path), entry);

    const size_t errors_before = l->log->count;
    const ast_items items = parse(file, l->log);
    const bool is_parsed = l->log->count == errors_before;
    bool is_whole = is_parsed;
    for (size_t i = 0; i < items.count && is_parsed; i++) {
        if (items.items[i]->kind == AST_INCLUDE)
            is_whole &= add_include(l, current, items.items[i]->name);
        if (items.items[i]->kind != AST_IMPORT)
            continue;
        const unit *imported = import(files, entry, items.items[i]->name);
        is_whole &= imported != NULL;
        APPEND(l->memory, current->imports, imported);
        APPEND(l->memory, current->import_folders,
               includable_folder(l->memory, items.items[i]->name.text));
    }

    entry->is_done = true;
    if (!is_whole)
        return NULL;
    lower_unit(l, current, items);
    APPEND(l->memory, l->program->units, current);
    return current;
}

const program *compile(const source *file, language target, strings folders, diagnostics *log)
{
    arena *memory = log->memory;
    program *whole = NEW(memory, program, .memory = memory, .language = target);
    loader *files = NEW(memory, loader, .state = {.memory = memory, .log = log, .program = whole},
                        .folders = folders);
    const size_t errors_before = log->count;
    const bool is_whole = load(files, file, NULL) != NULL;
    return is_whole && log->count == errors_before ? whole : NULL;
}
