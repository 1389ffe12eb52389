/* What users call: a record's row functions, and the macros that define its other calls. */
#include "files/interface.h"

#include "emit/names.h"
#include "walkers/frame.h"

#include <string.h>

/* A record's parameters, each after a comma: as they are declared, and as they are passed on. */
typedef struct parameter_lists {
    const char *declared, *passed;
} parameter_lists;

static parameter_lists list_parameters(const generator *g)
{
    parameter_lists lists = {"", ""};
    for (size_t i = 0; i < g->record->parameters.count; i++) {
        const variable *parameter = g->record->parameters.items[i];
        lists.declared = FORMAT(g, "%s, %s", lists.declared,
                                spell_declaration(g->program, parameter->type, parameter->name));
        lists.passed = FORMAT(g, "%s, %s", lists.passed, parameter->name);
    }
    return lists;
}

/* A frame in which the record's parameters are the function's own. They are its first bindings. */
static frame direct_frame(generator *g)
{
    frame f = {g, .is_direct = true};
    for (size_t i = 0; i < g->record->parameters.count; i++)
        bind(&f, g->record->parameters.items[i], g->record->parameters.items[i]->name);
    return f;
}

static size_t count_used_parameters(const frame *f)
{
    size_t count = 0;
    for (size_t i = 0; i < f->g->record->parameters.count; i++)
        count += f->bindings.items[i].is_used;
    return count;
}

/* The statements with which a call turns the record's parameters into the walker's arguments. */
static const char *emit_binding(generator *g, parameter_lists lists)
{
    const record *r = g->record;
    if (r->inputs.count == 0)
        return "";
    const char *arguments = g->names.arguments;
    frame f = direct_frame(g);
    fill_inputs(&f, r, NULL, arguments);
    /* It reads a struct parameter as the calling file sees it, so the linker must not merge it. */
    define_function(
        g, IN_HEADER, g->is_cpp ? "__attribute__((always_inline)) void " : "void ",
        artifact_name(g, r, "bind"),
        FORMAT(g, "%s *%s%s", artifact_name(g, r, "arguments"), arguments, lists.declared),
        frame_text(&f));
    return FORMAT(g, "%s %s; %s(&%s%s);", arguments_type(g, r->self->type), arguments,
                  artifact_of(g, r->self->type, "bind"), arguments, lists.passed);
}

/* Rows */

/* A row function's parameters so far, and the same as arguments. */
typedef struct row_signature {
    strings declared, passed;
} row_signature;

static const char *add_index(frame *f, row_signature *signature)
{
    const char *name = new_local(f, "i");
    ADD(f->g, signature->declared, "int64_t %s", name);
    APPEND(f->g->memory, signature->passed, name);
    return name;
}

/* A pointer to the block's elements, with the qualifiers that the field gives them. */
static const char *row_type(const generator *g, const shape *pointer, const shape *block)
{
    type element = *block->inner->type;
    element.qualifiers |= pointer->type->inner->qualifiers;
    const char *text = spell_type(g->program, &(type){TYPE_POINTER, .inner = &element});
    return text[strlen(text) - 1] == '*' ? text : FORMAT(g, "__typeof__(%s) ", text);
}

static void emit_row_function(generator *g, const field *member, const shape *block,
                              parameter_lists lists)
{
    const record *r = g->record;
    frame f = direct_frame(g);
    bind(&f, r->self, g->names.self);
    row_signature signature = {0};
    ADD(g, signature.declared, "const %s *%s", g->type, g->names.self);
    APPEND(g->memory, signature.passed, g->names.self);

    const char *place = member_in(g, g->names.self, member);
    const shape *pointer = member->shape;
    for (const type *whole = NULL; pointer->inner != block; pointer = pointer->inner) {
        whole = pointer->type != NULL ? pointer->type : whole;
        if (pointer->kind != SHAPE_ARRAY)
            continue;
        const char *index = add_index(&f, &signature);
        bind(&f, pointer->index, index);
        place = element_in(g, whole, place, index);
    }
    if (pointer->type->spelled_as != NULL)
        place = pointer_in(&f, pointer->type, place);
    const char *offset = NULL;
    for (size_t i = 1; i < block->factors.count; i++) {
        const char *index = add_index(&f, &signature);
        offset = offset != NULL ? FORMAT(g, "(%s + %s)", offset, index) : index;
        offset = FORMAT(g, "%s * %s", offset, operand(&f, block->factors.items[i]));
    }

    const bool takes_parameters = count_used_parameters(&f) > 0;
    const char *result = row_type(g, pointer, block);
    const bool is_retyped = block->inner->type != pointer->type->inner;
    add_line(&f, "return %s%s + %s;", is_retyped ? FORMAT(g, "(%s)", result) : "", place, offset);

    /* A kernel cannot read the host's globals. */
    result = FORMAT(g, "%s%s", f.reads_global ? "" : "CUDAGEN_HOST_DEVICE ", result);
    const char *name = row_function_name(g->memory, r, member);
    const char *parameters = FORMAT(g, "%s%s", join(g->memory, signature.declared, ", "),
                                    takes_parameters ? lists.declared : "");
    if (!g->is_cpp) {
        define_function(g, IN_HEADER, result, name, parameters, frame_text(&f));
        return;
    }
    const char *artifact = FORMAT(g, "%s_row", new_stem(g, field_path(g->memory, member)));
    define_function(g, IN_HEADER, result, artifact_name(g, r, artifact), parameters,
                    frame_text(&f));
    const char *forward =
        FORMAT(g, "return %s(%s%s);", artifact_of(g, r->self->type, artifact),
               join(g->memory, signature.passed, ", "), takes_parameters ? lists.passed : "");
    APPEND(g->memory, g->interface,
           function_text(g, FORMAT(g, "%sinline %s%s", template_prefix(g), result, name),
                         parameters, forward));
}

static void emit_row_functions(generator *g, const group *fields, parameter_lists lists)
{
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        if (member->type->kind == TYPE_GROUP)
            emit_row_functions(g, member->type->group, lists);
        else if (row_major_block(member) != NULL)
            emit_row_function(g, member, row_major_block(member), lists);
    }
}

/* Calls */

/* A function that is only declared, and deduces the template's instance from a derived class. */
static const char *instance_finder(const generator *g)
{
    return FORMAT(g, "cudagen_%s_in", as_identifier(g->memory, g->record->declaration->name));
}

/* The template parameters with which an overload for derived roots finds the record in one. */
static const char *base_parameters(const generator *g)
{
    const record *r = g->record;
    strings list = {0};
    for (size_t i = 0; i < r->template_parameters.count; i++) {
        const variable *parameter = r->template_parameters.items[i];
        ADD(g, list, "%s = %s", spell_template_parameter(g, parameter),
            parameter->kind == VARIABLE_TYPE_PARAMETER
                ? "int"
                : FORMAT(g, "(%s)0", spell_type(g->program, parameter->type)));
    }
    ADD(g, list, "class cudagen_base = %s",
        list.count > 0 ? FORMAT(g, "CUDAGEN_BASE_IN(%s)", instance_finder(g)) : g->type);
    return join(g->memory, list, ", ");
}

/* The arguments that cudagen_calls.h explains. */
static const char *macro_arguments(const generator *g, parameter_lists lists,
                                   const char *statements)
{
    const record *r = g->record;
    const bool is_template = r->template_parameters.count > 0;
    return FORMAT(g, "%s_, (%s), (%s), (%s), (%s), (%s), (%s), %s", r->short_name, g->type,
                  is_template ? FORMAT(g, "template <%s>", template_parameters(g)) : "",
                  base_parameters(g), lists.declared, lists.passed, statements,
                  r->inputs.count > 0 ? FORMAT(g, "&%s", g->names.arguments) : "NULL");
}

static const char *define_calls(const generator *g, call_family family, const char *arguments)
{
    const record *r = g->record;
    const char *comment = emit_comment(g, describe_family(g, family));
    if (family == COLUMN_CALLS)
        return FORMAT(g, "CUDAGEN_COLUMNS_OF(%s, %s) %s", arguments,
                      artifact_of(g, r->self->type, "schema"), comment);
    const char *macro = family == TRANSFERS ? "CUDAGEN_TRANSFERS" : "CUDAGEN_MESSAGES";
    if (r->parameters.count + r->template_parameters.count > 0)
        return FORMAT(g, "%s_OF(%s) %s", macro, arguments, comment);
    return FORMAT(g, "%s(%s, %s) %s", macro, r->short_name, g->type, comment);
}

void emit_interface(generator *g)
{
    const declaration *declared = g->record->declaration;
    const parameter_lists lists = list_parameters(g);
    const char *arguments = macro_arguments(g, lists, emit_binding(g, lists));
    emit_row_functions(g, &g->record->body, lists);
    if (!g->is_cpp && g->declared.count > 0)
        ADD(g, g->interface, "CUDAGEN_BEGIN\n%s\nCUDAGEN_END",
            join(g->memory, g->declared, "\n\n"));
    if (declared->is_extern && declared->comment != NULL)
        APPEND(g->memory, g->interface,
               emit_comment(g, FORMAT(g, "%s: %s", declared->name, declared->comment)));

    emit_layout(g);
    if (g->record->template_parameters.count > 0)
        ADD(g, g->interface, "template <%s> %s *%s(const %s *);", template_parameters(g), g->type,
            instance_finder(g), g->type);
    APPEND(g->memory, g->interface, define_calls(g, TRANSFERS, arguments));
    if (g->record->columns != NULL)
        APPEND(g->memory, g->interface, define_calls(g, COLUMN_CALLS, arguments));
    if (g->with_mpi)
        APPEND(g->memory, g->messages, define_calls(g, MESSAGES, arguments));
}
