/*
 * Lowers one file, in four steps:
 *
 *   1. Every name is declared (names/).
 *   2. Each declaration is resolved, after those that it needs. For a struct that means its fields'
 *      C types and attributes (resolve/, with values/ for the expressions in them).
 *   3. With every type known, each field gets its shape: what a transfer does with it (shapes/).
 *   4. What takes the whole file is settled: parameters, pointers without an extent, the
 *      instances of templates, and columns.
 */
#include "driver/lower.h"

#include "shapes/shapes.h"

#include <string.h>

static void declare_enum(lowering *l, const ast_item *item)
{
    symbol *enumeration = declare(l, item, DECLARED_ENUM);
    enumeration->declared.is_tagged = true;
    for (size_t i = 0; i < item->enumerators.count; i++) {
        symbol *enumerator = declare(l, item->enumerators.items[i], DECLARED_CONSTANT);
        enumerator->enumeration = enumeration;
        APPEND(l->memory, enumeration->declared.enumerators, &enumerator->declared);
    }
}

static void declare_record(lowering *l, const ast_item *item)
{
    symbol *owner = declare(l, item, DECLARED_RECORD);
    const char *last_scope = strrchr(item->name.text, ':');
    owner->declared.is_tagged = item->tag != TAG_NONE || !item->is_extern;
    owner->declared.record =
        NEW(l->memory, record, &owner->declared,
            .short_name = last_scope != NULL ? last_scope + 1 : item->name.text);
}

static void declare_item(lowering *l, const ast_item *item)
{
    static const declaration_kind kinds[] = {[AST_CONSTANT] = DECLARED_CONSTANT,
                                             [AST_EXTERN_CONSTANT] = DECLARED_CONSTANT,
                                             [AST_TYPEDEF] = DECLARED_TYPEDEF,
                                             [AST_EXTERN_SCALAR] = DECLARED_SCALAR,
                                             [AST_GLOBAL] = DECLARED_GLOBAL};
    if (item->kind == AST_ENUM)
        declare_enum(l, item);
    else if (item->kind == AST_RECORD)
        declare_record(l, item);
    else if (item->kind != AST_INCLUDE && item->kind != AST_IMPORT && item->kind != AST_INSTANCE)
        declare(l, item, kinds[item->kind])->declared.is_tagged = item->tag != TAG_NONE;
}

/* A type within a described class may be private, and then only an alias can name it. */
static void give_alias(lowering *l, symbol *nested)
{
    declaration *declared = &nested->declared;
    if (declared->kind != DECLARED_SCALAR &&
        (declared->kind != DECLARED_RECORD || nested->syntax->template_parameters.count > 0))
        return;
    for (const char *end = declared->name; (end = strstr(end + 1, "::")) != NULL;) {
        const symbol *outer =
            find_symbol(l, substring(l->memory, declared->name, (size_t)(end - declared->name)));
        if (outer != NULL && outer->declared.kind == DECLARED_RECORD)
            declared->alias =
                format(l->memory, "cudagen_%s", as_identifier(l->memory, declared->name));
    }
}

void lower_unit(lowering *l, unit *current, ast_items items)
{
    const size_t first = l->symbols.count;
    l->unit = current;
    for (size_t i = 0; i < items.count; i++)
        declare_item(l, items.items[i]);
    for (size_t i = first; i < l->symbols.count; i++)
        give_alias(l, l->symbols.items[i]);
    for (size_t i = first; i < l->symbols.count && !l->log->is_full; i++)
        require(l, l->symbols.items[i], l->symbols.items[i]->declared.place);

    for (size_t i = first; i < l->symbols.count && !l->log->is_full; i++) {
        symbol *owner = l->symbols.items[i];
        if (owner->declared.kind == DECLARED_RECORD && owner->declared.record->self != NULL)
            lower_shapes(l, owner);
    }
    pass_inputs(l);
    check_bare_pointers(l);

    for (size_t i = 0; i < items.count; i++)
        if (items.items[i]->kind == AST_INSTANCE)
            name_instance(l, items.items[i]->declared->type);

    const bool is_whole = l->log->count == 0;
    for (size_t i = first; i < l->symbols.count && is_whole; i++)
        if (l->symbols.items[i]->declared.record != NULL)
            list_instances(l, l->symbols.items[i]);
    for (size_t i = first; i < l->symbols.count && is_whole; i++)
        if (l->symbols.items[i]->declared.record != NULL &&
            l->symbols.items[i]->syntax->layout.text != NULL)
            plan_columns(l, l->symbols.items[i]);
}
