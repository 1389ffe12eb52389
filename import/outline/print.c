/* Writes outlines in the language. The compiler spells each declaration; this adds the extents. */
#include "model/spelling.h"
#include "outline/outline.h"

enum { INDENT = 4 };

/* A type's spelling lacks only the name, which goes before its first `)` or `[`. */
static const char *as_declared(const member *entry, const char *name)
{
    /* @functions needs the signature, and not a typedef of it. */
    const CXType written = clang_getCursorType(entry->cursor);
    const bool has_functions =
        entry->kind == BASE_FUNCTION && entry->field->uses.functions.count > 0;
    const char *text = full_spelling(has_functions ? clang_getCanonicalType(written) : written);
    const size_t start = strrchr(text, '>') != NULL ? (size_t)(strrchr(text, '>') - text) : 0;
    const size_t place =
        start + strcspn(text + start, strstr(text + start, "(*") != NULL ? ")[" : "[");
    const bool needs_space = place > 0 && strchr("* ", text[place - 1]) == NULL;
    return TEXT("%.*s%s%s%s", (int)place, text, needs_space ? " " : "", name, text + place);
}

static const char *bracketed(const level *one)
{
    const char *text = one->text;
    if (!one->needs_extent)
        text = one->type->length->kind == EXPRESSION_SYMBOL
                   ? one->type->length->symbol->name
                   : spell_constant(&(program){.memory = &heap}, one->type->length);
    return TEXT("[%s%s%s]", one->index ? one->index : "", one->index ? " < " : "",
                text ? text : "?");
}

/* Extents follow the name as far as the first array behind a pointer, and the rest follow that. */
static const char *spell_member(const member *entry)
{
    if (entry->kind >= BASE_FUNCTION)
        return as_declared(entry, entry->is_hole ? TEXT("%s[?]", entry->name) : entry->name);
    const char *name = TEXT("%s%s%s", entry->is_reference ? "&" : "", entry->name,
                            entry->is_hole ? "[?]" : ""),
               *tail = "";
    const type *rest = entry->type;
    bool is_behind_array = false;
    EACH (one, entry->levels) {
        const bool is_array = one.type != NULL && one.type->kind == TYPE_ARRAY;
        if (is_array && one.type == rest) {
            rest = rest->inner;
            name = TEXT(one.needs_extent && rest->kind == TYPE_POINTER ? "(%s%s)" : "%s%s", name,
                        bracketed(&one));
        } else if (is_array) {
            is_behind_array = true;
        } else if (entry->attribute == NULL) {
            const char **part = is_behind_array ? &tail : &name;
            *part = TEXT("%s%s", *part, bracketed(&one));
        }
    }
    return TEXT("%s%s", spell_declaration(&(program){.memory = &heap}, rest, name), tail);
}

static const char *spell_with_attributes(const member *entry)
{
    const char *text = spell_member(entry);
    if (clang_Cursor_isBitField(entry->cursor))
        text = TEXT("%s : %d", text, clang_getFieldDeclBitWidth(entry->cursor));
    if (entry->attribute != NULL)
        text = TEXT("%s %s", text, entry->attribute);
    return entry->needs_condition ? TEXT("%s @if(?)", text) : text;
}

static const char *print_body(const outline *structure, int indent)
{
    strings lines = {0};
    EACH (method, structure->virtual_methods)
        add_text(&heap, &lines, "%*svirtual %s;\n", indent + INDENT, "", method);
    for (size_t next = 0; next < structure->members.count;)
        ADD(lines, print_member(structure, &next, indent + INDENT));
    return TEXT("<\n%s%*s>", join(&heap, lines, ""), indent, "");
}

const char *print_member(const outline *owner, size_t *next, int indent)
{
    const member *first = owner->members.items[*next];
    strings declarators = {0}, remarks = {0};
    do {
        const member *entry = owner->members.items[(*next)++];
        ADD(declarators, spell_with_attributes(entry));
        EACH (remark, entry->remarks)
            add_once(&heap, &remarks, remark);
    } while (first->nested != NULL && *next < owner->members.count &&
             owner->members.items[*next]->nested == first->nested);

    const char *head = first->nested == NULL
                           ? ""
                           : TEXT("%s %s", first->nested->is_union ? "union" : "struct",
                                  print_body(first->nested, indent));
    const char *comment = join(&heap, remarks, "; ");
    return TEXT("%*s%s%s;%s%s\n", indent, "", head, join(&heap, declarators, ","),
                remarks.count > 0 ? " // " : "", printable(&heap, comment, strlen(comment)));
}

static const char *listed(const char *before, strings items, const char *after)
{
    return items.count > 0 ? TEXT("%s%s%s", before, join(&heap, items, ", "), after) : "";
}

const char *print_record(const outline *structure)
{
    const parameters taken = parameters_of(structure->record);
    strings declared = {0};
    EACH (one, taken)
        add_text(&heap, &declared, "%s %s", one->type, one->name);
    return TEXT("extern %s%s%s%s%s %s\n", listed("template(", structure->template_parameters, ") "),
                structure->is_tagged ? "struct " : "", structure->name, listed("(", declared, ")"),
                listed(" : ", structure->bases, ""), print_body(structure, 0));
}

void add_externs_of(const member *entry, strings *lines)
{
    EACH (name, entry->scalars)
        if (entry->kind < BASE_FUNCTION && is_first(lines, TEXT("extern scalar %s;", name)))
            add_text(&heap, lines, "extern scalar %s;", name);
    EACH (line, entry->externs)
        if (is_first(lines, line))
            ADD(*lines, line);
    if (entry->nested != NULL && is_first(entry->nested, "has its externs"))
        EACH (inner, entry->nested->members)
            add_externs_of(inner, lines);
}

const char *print_description(const description *whole)
{
    strings parts = {0}, *externs = MAKE(strings, 0);
    ADD(parts,
        whole->from->includes.count > 0
            ? join(&heap, whole->from->includes, "")
            : "// These types are defined in a source file. Include the generated files there,\n"
              "// after the definitions.\n");
    EACH (structure, whole->records)
        EACH (entry, structure->members)
            add_externs_of(entry, externs);
    if (externs->count > 0)
        add_text(&heap, &parts, "%s\n", join(&heap, *externs, "\n"));
    EACH (structure, whole->records)
        ADD(parts, print_record(structure));
    return join(&heap, parts, "\n");
}

size_t count_open_fields(const outline *structure)
{
    size_t count = 0;
    const outline *previous = NULL;
    EACH (entry, structure->members) {
        count += is_open(entry);
        if (entry->nested != NULL && entry->nested != previous)
            count += count_open_fields(entry->nested);
        previous = entry->nested;
    }
    return count;
}
