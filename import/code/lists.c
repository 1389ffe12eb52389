/* Translates a list in braces into assignments to the parts of what it initialises. */
#include "code/translate.h"

/* The part of `whole` that an initialiser's item is for, or NULL. Moves `next` past it. */
static const node *initialised_part(translator *t, const node *whole, CXCursor *item, size_t *next)
{
    const code_record *structure = whole->type->record;
    const cursors parts = children_of(*item);
    if (item->kind == CXCursor_UnexposedExpr && parts.count >= 2 &&
        clang_getCursorType(*item).kind == CXType_Void) {
        *item = LAST(parts);
        for (size_t i = 0; i + 1 < parts.count && whole != NULL; i++) {
            const CXCursor step = parts.items[i];
            if (step.kind == CXCursor_MemberRef) {
                note_named_field(t, step);
                code_field *member = code_field_of(clang_getCursorReferenced(step));
                whole = member->name[0] != '\0' ? member_node(t, step, whole, member) : whole;
            } else {
                whole = whole->type->inner != NULL
                            ? element_node(t, step, whole, translate(t, step))
                            : NULL;
            }
            for (size_t k = 0; i == 0 && structure != NULL && k < structure->fields.count; k++)
                if (whole != NULL && structure->fields.items[k] == whole->field)
                    *next = k + 1;
        }
        return whole;
    }
    if (structure == NULL)
        return element_node(t, *item, whole, constant_node(t, *item, (int64_t)(*next)++));
    return *next < structure->fields.count && structure->bases.count == 0
               ? member_node(t, *item, whole, structure->fields.items[(*next)++])
               : NULL;
}

const node *translate_list(translator *t, CXCursor at)
{
    const cursors items = expressions_in(at);
    const code_type *own_type = type_at(at), *element = element_type(own_type);
    if (own_type->kind != CODE_RECORD && own_type->kind != CODE_ARRAY)
        return items.count == 1   ? translate(t, items.items[0])
               : items.count == 0 ? constant_node(t, at, 0)
                                  : translate_children(t, NODE_UNKNOWN, at);
    if (element->kind != CODE_RECORD && element->kind != CODE_POINTER)
        return node_at(t, NODE_UNKNOWN, at, own_type);

    node *result = node_at(t, NODE_INITIALISE, at, own_type);
    const node *whole = node_at(t, NODE_TARGET, at, own_type);
    size_t next = 0;
    EACH (item, items) {
        const node *part = initialised_part(t, whole, &item, &next);
        const node *assignment = part != NULL ? initialise(t, part, item) : translate(t, item);
        const code_type *given = part != NULL ? LAST(assignment->operands)->type : NULL;
        /* Where inner braces are left out, the items no longer match the fields one to one. */
        if (part == NULL ||
            (part->type->kind >= CODE_ARRAY && given->kind == CODE_INTEGER && items.count == 1))
            continue;
        if (part->type->kind >= CODE_ARRAY && given->kind != part->type->kind &&
            given != &other_type &&
            without_casts(LAST(assignment->operands))->kind != NODE_STRING) {
            ADD(result->operands, node_over(t, NODE_FORGET, item, own_type, whole, NULL));
            break;
        }
        ADD(result->operands, assignment);
    }
    return result;
}
