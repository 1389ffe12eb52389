/*
 * The names that generated code gives to users, and the check that each is free. The macros in the
 * runtime's headers define the functions; tests/golden/names holds them to this table.
 */
#include "emit/names.h"
#include "model/columns.h"

enum { MOST_CALLS = 6 };

/* Each call follows its type's name, and also has a form that ends in _with. */
static const struct {
    const char *what;
    const char *calls[MOST_CALLS];
} families[] = {
    [TRANSFERS] = {"transfers",
                   {"to_device", "from_device", "update_device", "clone_from_device", "device_view",
                    "resend"}},
    [COLUMN_CALLS] = {"calls on columns",
                      {"to_columns", "from_columns", "update_columns", "pull_columns",
                       "push_columns"}},
    [MESSAGES] = {"messages", {"mpi_bcast", "mpi_send", "mpi_recv"}},
};

const char *describe_family(const generator *g, call_family family)
{
    return FORMAT(g, "%s_%s and the other %s", g->record->short_name, families[family].calls[0],
                  families[family].what);
}

static const char *name_of_view(arena *memory, const record *root)
{
    return format(memory, "%s_columns", root->short_name);
}

const char *view_name(const generator *g, const record *root)
{
    return name_of_view(g->memory, root);
}

const char *row_function_name(arena *memory, const record *owner, const field *member)
{
    return format(memory, "%s_%s_row", owner->short_name,
                  as_identifier(memory, field_path(memory, member)));
}

/* Collisions */

typedef struct name_checker {
    arena *memory;
    diagnostics *log;
    const record *owner;
    /* Scopes in the dictionary: declarations by their names, and records by those they generate. */
    char declared, generated;
} name_checker;

static void declare_name(name_checker *c, const declaration *declared)
{
    for (size_t i = 0; i < declared->enumerators.count; i++)
        declare_name(c, declared->enumerators.items[i]);
    if (declared->name == NULL)
        return;
    dictionary_add(c->memory, &c->declared, declared->name, (void *)(uintptr_t)declared);
    const record *rival = dictionary_find(c->memory, &c->generated, declared->name);
    if (rival != NULL) {
        report(c->log, declared->place, "'%s' is also the name of a function generated for '%s'",
               declared->name, rival->declaration->name);
        advise(c->log, "choose another name");
    }
}

static bool claim(name_checker *c, span place, const char *name)
{
    const declaration *declared = dictionary_find(c->memory, &c->declared, name);
    const record *rival =
        dictionary_add(c->memory, &c->generated, name, (void *)(uintptr_t)c->owner);
    /* In C++, the functions of a::node and b::node overload each other. */
    if (rival != NULL && rival != c->owner && equal(rival->short_name, c->owner->short_name))
        rival = NULL;
    if (declared == NULL && rival == NULL)
        return true;

    if (declared != NULL)
        report(c->log, place, "the generated name '%s' is also declared %s", name,
               describe_place(c->log, declared->place, place));
    else
        report(c->log, place, "the name '%s' is already generated for '%s'", name,
               rival->declaration->name);
    advise(c->log, "rename one of them");
    return false;
}

static void claim_calls(name_checker *c, call_family family)
{
    const span place = c->owner->declaration->place;
    bool is_free = true;
    for (size_t i = 0; i < MOST_CALLS && families[family].calls[i] != NULL && is_free; i++) {
        const char *name =
            format(c->memory, "%s_%s", c->owner->short_name, families[family].calls[i]);
        is_free = claim(c, place, name) && claim(c, place, format(c->memory, "%s_with", name));
    }
}

static void claim_row_functions(name_checker *c, const group *fields)
{
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        if (member->type->kind == TYPE_GROUP)
            claim_row_functions(c, member->type->group);
        else if (row_major_block(member) != NULL)
            claim(c, member->place, row_function_name(c->memory, c->owner, member));
    }
}

/* `place` is that of the field around `part`. */
static void claim_constants(name_checker *c, const column_part *part, span place)
{
    if (part == NULL)
        return;
    place = part->field != NULL ? part->field->place : place;
    if (part->constant != NULL)
        claim(c, place, part->constant);
    claim_constants(c, part->inner, place);
    for (size_t i = 0; i < part->members.count; i++)
        claim_constants(c, part->members.items[i], place);
}

static void claim_in_view(name_checker *c, object_table *table, const char *member)
{
    const object_table *rival = dictionary_add(c->memory, c->owner->columns, member, table);
    if (rival == NULL)
        return;
    report(c->log, table->record->declaration->place,
           "'%s' and '%s' both need the name '%s' in the view of '%s'",
           rival->record->declaration->name, table->record->declaration->name, member,
           c->owner->short_name);
    advise(c->log, "rename one of them");
}

static void claim_columns(name_checker *c)
{
    const span place = c->owner->declaration->place;
    claim(c, place, name_of_view(c->memory, c->owner));
    claim_calls(c, COLUMN_CALLS);
    for (size_t i = 0; i < c->owner->columns->tables.count; i++) {
        object_table *table = c->owner->columns->tables.items[i];
        claim_constants(c, table->body, place);
        claim_in_view(c, table, table->name);
        claim_in_view(c, table, format(c->memory, "%s_row", table->record->short_name));
        claim_in_view(c, table, format(c->memory, "%s_rows", table->record->short_name));
    }
}

void check_generated_names(const program *whole, bool with_mpi, diagnostics *log)
{
    name_checker *c = NEW(whole->memory, name_checker, .memory = whole->memory, .log = log);
    for (size_t i = 0; i < whole->units.count; i++) {
        const declarations all = whole->units.items[i]->declarations;
        for (size_t j = 0; j < all.count; j++)
            declare_name(c, all.items[j]);
        for (size_t j = 0; j < all.count && !log->is_full; j++) {
            if ((c->owner = all.items[j]->record) == NULL)
                continue;
            claim_calls(c, TRANSFERS);
            claim_row_functions(c, &c->owner->body);
            if (c->owner->columns != NULL)
                claim_columns(c);
            if (with_mpi)
                claim_calls(c, MESSAGES);
        }
    }
}
