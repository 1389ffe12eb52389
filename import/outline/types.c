/* Turns a field's type into the compiler's own, and notes the records and typedefs that it names.
 */
#include "code/declarations.h"
#include "driver/compile.h"
#include "model/spelling.h"
#include "outline/outline.h"
#include "clang/tokens.h"

#include <ctype.h>

/* Each with the number of its template arguments that a description gives. */
static const struct {
    const char *names;
    int n_arguments;
} containers[] = {
    {" vector span optional complex atomic unique_ptr shared_ptr weak_ptr ", 1},
    {" array pair ", 2},
};

static const char *spelling_of(CXType written)
{
    const char *text = text_of(clang_getTypeSpelling(written));
    while (starts_with(text, "const ") || starts_with(text, "volatile "))
        text = strchr(text, ' ') + 1;
    return text;
}

static outline *find_outline(description *whole, CXCursor structure)
{
    outline *found = ENTRY(outline, whole, identity_of(structure));
    if (found->name == NULL)
        *found =
            (outline){structure, record_name(whole->from, structure), code_record_of(structure),
                      .is_union = structure.kind == CXCursor_UnionDecl,
                      .is_tagged = needs_tag(whole->from, structure)};
    return found;
}

outline *outline_of(description *whole, CXCursor structure)
{
    outline *found = find_outline(whole, structure);
    if (is_first(found, "described"))
        ADD(whole->records, found);
    return found;
}

static bool is_from_library(CXCursor declared)
{
    return is_in_system_header(declared) ||
           matches(base_name(path_of(position_of(clang_getCursorLocation(declared)).file)),
                   "(vector_types|cuComplex|cuda_(fp|bf)16)\\.h(pp)?");
}

static bool is_host_only(CXCursor declared)
{
    return is_in_system_header(declared) &&
           matches(name_of(declared),
                   "(_IO_)?FILE|DIR|pthread_.*|(sem|mtx|cnd|thrd|locale)_t|(sig)?jmp_buf|va_list|"
                   "cuda(Stream|Event)_t|.*mutex|j?thread|condition_variable|basic_.*stream");
}

static bool is_arithmetic(CXType canonical)
{
    if (canonical.kind == CXType_Complex)
        canonical = clang_getCanonicalType(clang_getElementType(canonical));
    return (canonical.kind >= CXType_Bool && canonical.kind <= CXType_Double &&
            canonical.kind != CXType_Int128 && canonical.kind != CXType_UInt128) ||
           canonical.kind == CXType_Enum;
}

static bool is_scalar(CXType written)
{
    for (written = clang_getCanonicalType(written); written.kind == CXType_ConstantArray;)
        written = clang_getArrayElementType(written);
    return is_arithmetic(written);
}

static bool is_character(CXType written)
{
    const enum CXTypeKind kind = clang_getCanonicalType(written).kind;
    return kind == CXType_Char_S || kind == CXType_Char_U;
}

static bool finish(member *entry, base_kind kind, const char *name)
{
    entry->kind = kind;
    entry->base->name = name;
    return true;
}

static bool finish_scalar(member *entry, CXType written, const char *name)
{
    return finish(entry, is_character(written) ? BASE_CHARACTER : BASE_NUMBER, name);
}

/* A typedef such as `typedef short bool` cannot keep its name, which means something else here. */
static bool read_typedef(const description *whole, member *entry, CXType written, CXCursor alias)
{
    const char *name = name_of(alias);
    if (is_builtin_name(name) && is_from_library(alias))
        return finish_scalar(entry, written, name);
    if (!is_scalar(written) || !is_free_name(name) ||
        is_record(clang_getCursorSemanticParent(alias)))
        return false;
    ADD(entry->scalars, qualified_name(whole->from, alias));
    return finish_scalar(entry, written, LAST(entry->scalars));
}

static bool read_enum(const description *whole, member *entry, CXCursor declared)
{
    const char *name = qualified_name(whole->from, declared);
    if (name[0] == '\0')
        return finish(entry, BASE_NUMBER,
                      spelling_of(clang_getCanonicalType(clang_getEnumDeclIntegerType(declared))));
    if (whole->from->file->language == DIALECT_C)
        return finish(entry, BASE_NUMBER, TEXT("enum %s", name));
    ADD(entry->scalars, name);
    return finish(entry, BASE_NUMBER, name);
}

/* libclang gives a template's integer arguments only as a part of the type's spelling. */
static const char *spelled_argument(const char *spelling, int wanted)
{
    const char *start = strchr(spelling, '<');
    int depth = 0, index = 0;
    for (const char *at = start; at != NULL && *at != '\0'; at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (depth > 1 || (depth == 1 && *at != ','))
            continue;
        start += 1 + (start[1] == ' ');
        if (index++ == wanted)
            return substring(&heap, start, (size_t)(at - start));
        start = at;
    }
    return "";
}

static const char *spell_arguments(description *whole, member *user, CXType written, int count)
{
    const CXType canonical = clang_getCanonicalType(written);
    const CXType spelled = canonical.kind == CXType_Record ? canonical : written;
    strings arguments = {0};
    for (int i = 0; i < count; i++) {
        const bool is_written = i < clang_Type_getNumTemplateArguments(written);
        const CXType given =
            clang_Type_getTemplateArgumentAsType(is_written ? written : canonical, (unsigned)i);
        const char *text = given.kind != CXType_Invalid ? spell_named_type(whole, user, given)
                                                        : spelled_argument(spelling_of(spelled), i);
        if (text[0] != '\0')
            ADD(arguments, text);
    }
    return count > 0 ? TEXT("<%s>", join(&heap, arguments, ", ")) : "";
}

static bool read_library_class(description *whole, member *entry, CXType written,
                               CXCursor structure)
{
    const char *name = name_of(structure);
    const CXType first = clang_Type_getTemplateArgumentAsType(clang_getCanonicalType(written), 0);
    if (starts_with(name, "basic_string") && is_character(first))
        return finish(entry, BASE_CONTAINER, TEXT("std::%s", name + strlen("basic_")));
    for (size_t i = 0; i < LENGTH(containers); i++) {
        if (!is_among(name, containers[i].names))
            continue;
        entry->kind = BASE_CONTAINER;
        const char *arguments = spell_arguments(whole, entry, written, containers[i].n_arguments);
        /* An allocator or a deleter of the user's is a part of the type. */
        const CXType policy =
            clang_Type_getTemplateArgumentAsType(clang_getCanonicalType(written), 1);
        if (containers[i].n_arguments == 1 && policy.kind != CXType_Invalid &&
            !is_among(name_of(record_declaration(policy)), " allocator default_delete "))
            arguments =
                TEXT("%.*s, %s>", (int)strlen(arguments) - 1, arguments, spelling_of(policy));
        return finish(entry, entry->kind, TEXT("std::%s%s", name, arguments));
    }
    return finish(entry, BASE_UNSUPPORTED, spelling_of(written));
}

static bool read_record(description *whole, member *entry, CXType written, CXCursor structure)
{
    const char *name = record_name(whole->from, structure);
    const bool is_union = structure.kind == CXCursor_UnionDecl;
    bool is_by_value = true;
    EACH (outer, entry->levels)
        is_by_value &= outer.type->kind == TYPE_ARRAY;
    if (is_builtin_name(name) && is_from_library(structure))
        return finish(entry, BASE_NUMBER, name);
    if (starts_with(name, "std::"))
        return read_library_class(whole, entry, written, structure);
    if (name[0] == '\0' || (is_union && is_by_value)) {
        entry->nested = find_outline(whole, structure);
        return finish(entry, BASE_RECORD, "");
    }
    if (!clang_isCursorDefinition(structure) || is_union)
        return finish(entry, BASE_INCOMPLETE, name);
    if (pattern_of(clang_getCursorSemanticParent(structure)).kind == CXCursor_ClassTemplate ||
        (is_in_system_header(structure) && strstr(name, "::") != NULL))
        return finish(entry, BASE_UNSUPPORTED, spelling_of(written));

    entry->kind = BASE_RECORD;
    const CXType canonical = clang_getCanonicalType(written);
    const char *arguments = spell_arguments(
        whole, entry, written,
        clang_Type_getNumTemplateArguments(canonical.kind == CXType_Record ? canonical : written));
    entry->target = outline_of(whole, structure);
    ADD(entry->reached, entry->target);
    /* Within a template, its bare name stands for the instance at hand. */
    const char *own = strchr(spelling_of(written), '<');
    if (arguments[0] == '\0' && own != NULL)
        arguments = own;
    return finish(entry, entry->kind, TEXT("%s%s", entry->target->name, arguments));
}

static const char *number_spelling(CXType number)
{
    if (number.kind == CXType_Complex)
        return TEXT("%s _Complex", spelling_of(clang_getElementType(number)));
    return number.kind == CXType_Bool ? "bool" : spelling_of(number);
}

/* Whether `written` ends the declarator, in which case the field has its base. */
static bool read_base(description *whole, member *entry, CXType written)
{
    const CXCursor declared = clang_getTypeDeclaration(written);
    if (written.kind == CXType_Elaborated)
        return false;
    if (is_host_only(declared))
        return finish(entry, BASE_HOST_ONLY, "");
    if (written.kind == CXType_FunctionProto || written.kind == CXType_FunctionNoProto)
        return finish(entry, BASE_FUNCTION, "");
    if (written.kind == CXType_Typedef)
        return read_typedef(whole, entry, written, declared);
    if (written.kind == CXType_Enum)
        return read_enum(whole, entry, declared);
    if (is_arithmetic(written))
        return finish_scalar(entry, written, number_spelling(written));
    if (written.kind == CXType_Void)
        return finish(entry, BASE_VOID, "void");
    if (declared.kind == CXCursor_TypeAliasTemplateDecl)
        return false;
    if (!clang_Cursor_isNull(record_declaration(written)))
        return read_record(whole, entry, written, record_declaration(written));
    if (matches(spelling_of(clang_getCanonicalType(written)), "type-parameter-[0-9-]*"))
        return finish(entry, BASE_NUMBER, spelling_of(written));
    return false;
}

static unsigned qualifiers_of(CXType written)
{
    return (clang_isConstQualifiedType(written) ? QUALIFIER_CONST : 0U) |
           (clang_isVolatileQualifiedType(written) ? QUALIFIER_VOLATILE : 0U);
}

/* Older code ends a struct with `[0]` or `[1]` and allocates more. `[N]` means what it says. */
static bool may_be_tail(const description *whole, const member *entry, CXType array)
{
    const word_place name = spelled_word(whole->from->file, clang_getCursorLocation(entry->cursor));
    return array.kind == CXType_IncompleteArray ||
           (array.kind == CXType_ConstantArray && clang_getArraySize(array) <= 1 &&
            (clang_getArraySize(array) == 0 || isdigit((unsigned char)*word_text(name, 2))));
}

static const expression *length_of(CXType array)
{
    if (array.kind == CXType_IncompleteArray)
        return NULL;
    if (array.kind == CXType_ConstantArray)
        return MAKE(expression, EXPRESSION_INTEGER, VALUE_SIGNED,
                    .integer = clang_getArraySize(array));
    const char *bracket = strchr(spelling_of(array), '[');
    const char *text =
        bracket != NULL ? substring(&heap, bracket + 1, strcspn(bracket + 1, "]")) : "";
    return MAKE(expression, EXPRESSION_SYMBOL,
                .symbol = MAKE(declaration, DECLARED_CONSTANT, .name = text));
}

static void read_declarator(description *whole, member *entry, CXType written, bool is_last)
{
    const type **next = &entry->type;
    unsigned qualifiers = 0;
    entry->base = MAKE(declaration, DECLARED_OPAQUE, .name = "");
    while (qualifiers |= qualifiers_of(written), !read_base(whole, entry, written)) {
        const CXType element = clang_getArrayElementType(written);
        type *layer = NULL;
        if (written.kind == CXType_Elaborated) {
            written = clang_Type_getNamedType(written);
        } else if (written.kind == CXType_Typedef) {
            written = clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(written));
        } else if (written.kind == CXType_LValueReference) {
            entry->is_reference = true;
            written = clang_getPointeeType(written);
        } else if (written.kind == CXType_Pointer) {
            layer = MAKE(type, TYPE_POINTER, .qualifiers = qualifiers);
            ADD(entry->levels, {layer, .needs_extent = true});
            qualifiers = 0;
            written = clang_getPointeeType(written);
        } else if (element.kind != CXType_Invalid) {
            layer = MAKE(type, TYPE_ARRAY, .length = length_of(written));
            const bool is_tail =
                is_last && entry->levels.count == 0 && may_be_tail(whole, entry, written);
            ADD(entry->levels, {layer, .needs_extent = is_tail || layer->length == NULL});
            written = element;
        } else if (!clang_equalTypes(written, clang_getCanonicalType(written))) {
            written = clang_getCanonicalType(written);
        } else {
            finish(entry, BASE_UNSUPPORTED, spelling_of(written));
            break;
        }
        if (layer != NULL) {
            *next = layer;
            next = &layer->inner;
        }
    }
    *next = MAKE(type, TYPE_NAMED, .qualifiers = qualifiers, .named = entry->base);
}

const char *spell_named_type(description *whole, member *user, CXType named)
{
    member part = {user->cursor, .reached = user->reached, .scalars = user->scalars};
    read_declarator(whole, &part, named, false);
    user->reached = part.reached;
    user->scalars = part.scalars;
    EACH (pointed_at, part.pointed_at)
        ADD(user->pointed_at, pointed_at);

    /* Within a container, nothing can give an extent: a pointer leads to one struct. */
    const bool is_owned = code_type_of(clang_getCursorType(user->cursor))->is_owned_array &&
                          part.levels.count == 1 && part.type->kind == TYPE_ARRAY;
    bool needs_extent = false;
    EACH (inner, part.levels)
        needs_extent |= inner.needs_extent;
    if (part.levels.count == 1 && part.type->kind == TYPE_POINTER && part.target != NULL) {
        ADD(user->pointed_at, part.target);
        needs_extent = false;
    }
    if (part.kind >= BASE_FUNCTION || part.kind == BASE_VOID || part.nested != NULL ||
        (needs_extent && !is_owned)) {
        user->kind = BASE_UNSUPPORTED;
        return full_spelling(named);
    }
    if (is_owned)
        return TEXT("%s[]", spell_type(&(program){.memory = &heap}, part.type->inner));
    return spell_type(&(program){.memory = &heap}, part.type);
}

void read_type(description *whole, member *entry, bool is_last)
{
    read_declarator(whole, entry, clang_getCursorType(entry->cursor), is_last);
    if (entry->kind == BASE_CONTAINER &&
        code_type_of(clang_getCursorType(entry->cursor))->is_owned_array)
        ADD(entry->levels, {NULL, .needs_extent = true});
}
