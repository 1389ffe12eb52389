/* Reads the fields, bases and virtual methods of each record, and of those that it reaches. */
#include "base/bounds.h"
#include "code/declarations.h"
#include "outline/outline.h"
#include "clang/tokens.h"

static void read_members(description *whole, outline *structure, const outline *outermost,
                         int depth)
{
    if (!is_first(structure, "read"))
        return;
    if (depth > MAX_BRACKET_DEPTH)
        fail("the unions and structs in '%s' nest too deeply; the limit is %d", outermost->name,
             MAX_BRACKET_DEPTH);
    const cursors fields = fields_of(structure->cursor);
    EACH (declared, fields) {
        member *entry = MAKE(member, declared, .name = name_of(declared));
        const outline *previous =
            structure->members.count > 0 ? LAST(structure->members)->nested : NULL;
        read_type(whole, entry, depth == 0 && declared_at + 1 == fields.count);
        ADD(structure->members, entry);
        structure->size++;
        if (entry->name[0] != '\0') {
            entry->field = code_field_of(declared);
            entry->field->is_described = true;
            ADD(whole->fields, entry->field);
        }
        if (entry->nested != NULL && entry->nested != previous) {
            read_members(whole, entry->nested, outermost, depth + 1);
            structure->size += entry->nested->size;
        }
        if (structure->size > MAX_FIELDS)
            fail("'%s' has too many fields; the limit is %d", outermost->name, MAX_FIELDS);
    }
}

/* Whether `__device__` stands before the method's name, perhaps behind a macro. */
static bool runs_on_device(const description *whole, CXCursor method)
{
    const parsed_file *file = whole->from->file;
    const word_place name = word_from(file, position_of(clang_getCursorLocation(method)));
    for (long back = -1;
         *word_text(name, back) != '\0' && !is_among(word_text(name, back), " ; { } : "); back--)
        if (may_expand_to(file, word_text(name, back), "__device__"))
            return true;
    return false;
}

static bool overrides(CXCursor method)
{
    CXCursor *overridden = NULL;
    unsigned count = 0;
    clang_getOverriddenCursors(method, &overridden, &count);
    clang_disposeOverriddenCursors(overridden);
    return count > 0;
}

static void read_class(description *whole, outline *structure)
{
    const cursors children = children_of(structure->cursor);
    EACH (child, children) {
        member user = {.cursor = child};
        if (child.kind == CXCursor_TemplateTypeParameter) {
            add_text(&heap, &structure->template_parameters, "typename %s", name_of(child));
        } else if (child.kind == CXCursor_NonTypeTemplateParameter) {
            const CXType declared = clang_getCanonicalType(clang_getCursorType(child));
            add_text(&heap, &structure->template_parameters, "%s %s",
                     spell_named_type(whole, &user, declared), name_of(child));
        } else if (child.kind == CXCursor_CXXBaseSpecifier) {
            const char *name = spell_named_type(whole, &user, clang_getCursorType(child));
            add_text(&heap, &structure->bases, "%s%s", clang_isVirtualBase(child) ? "virtual " : "",
                     name);
            if (user.kind != BASE_UNSUPPORTED && user.reached.count > 0) {
                ADD(structure->base_outlines, LAST(user.reached));
                is_first(LAST(user.reached), "is a base");
            }
        } else if (child.kind == CXCursor_CXXMethod && clang_CXXMethod_isVirtual(child) &&
                   !overrides(child) && runs_on_device(whole, child)) {
            add_once(&heap, &structure->virtual_methods, name_of(child));
        }
    }
}

static void index_derived_classes(const description *whole)
{
    EACH (structure, whole->from->records) {
        const cursors bases = is_in_system_header(structure) ? (cursors){0} : bases_of(structure);
        EACH (named, bases) {
            const code_record *parent = code_type_of(clang_getCursorType(named))->record;
            cursors *children = ENTRY(cursors, parent, "derived classes");
            ADD(*children, structure);
        }
    }
}

/* A pointer to a polymorphic class may lead to any class that derives from it. */
static void add_derived_classes(description *whole, const outline *base)
{
    if (is_first(whole, "derived classes"))
        index_derived_classes(whole);
    const cursors *children = ENTRY(cursors, base->record, "derived classes");
    EACH (child, *children)
        outline_of(whole, child);
}

static bool holds_pointers(outline *structure);

static bool is_or_holds_pointer(const member *entry)
{
    EACH (one, entry->levels)
        if (one.type == NULL || one.type->kind == TYPE_POINTER)
            return true;
    outline *inner = entry->nested != NULL ? entry->nested : entry->target;
    return entry->kind == BASE_CONTAINER || (inner != NULL && holds_pointers(inner));
}

static bool holds_pointers(outline *structure)
{
    if (structure->pointers == POINTERS_UNKNOWN) {
        structure->pointers = POINTERS_NONE;
        EACH (entry, structure->members)
            if (is_or_holds_pointer(entry))
                structure->pointers = POINTERS_HELD;
        EACH (base, structure->base_outlines)
            if (holds_pointers(base))
                structure->pointers = POINTERS_HELD;
    }
    return structure->pointers == POINTERS_HELD;
}

static void link_members(const outline *structure)
{
    if (!is_first(structure, "linked"))
        return;
    EACH (entry, structure->members) {
        entry->needs_condition =
            structure->is_union && entry->kind < BASE_FUNCTION && is_or_holds_pointer(entry);
        if (entry->nested != NULL) {
            /* Written in place, it sees the fields around it, which then stand for its parameters.
             */
            code_record *inner = entry->nested->record;
            inner->may_take_parameters = entry->field != NULL && entry->levels.count == 0 &&
                                         inner->holders.count == 0 &&
                                         entry->nested->name[0] == '\0';
            if (entry->field != NULL)
                ADD(inner->holders, entry->field);
            inner->is_in_place = true;
            link_members(entry->nested);
        }
        EACH (target, entry->reached) {
            ADD(target->record->holders, entry->field);
            target->record->may_take_parameters &= target == entry->target;
        }
    }
}

void read_records(description *whole)
{
    EACH (structure, whole->records) {
        read_class(whole, structure);
        read_members(whole, structure, structure, 0);
        if (structure->record->is_polymorphic)
            add_derived_classes(whole, structure);
    }
    EACH (structure, whole->records)
        structure->record->may_take_parameters =
            structure->bases.count + structure->template_parameters.count == 0 &&
            dictionary_find(&heap, structure, "is a base") == NULL;
    EACH (structure, whole->records)
        link_members(structure);
}
