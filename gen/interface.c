/* What users call: the five transfers of a record, its row functions, and cudagen::transfers<T>. */
#include "frame.h"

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

static void ignore_unused_parameters(frame *f)
{
    for (size_t i = 0; i < f->g->record->parameters.count; i++)
        if (!f->bindings.items[i].is_used)
            say(f, "(void)%s;", f->bindings.items[i].text);
}

/* The statements with which T_to_device turns its parameters into the walker's arguments. */
static const char *emit_binding(generator *g, parameter_lists lists)
{
    const record *r = g->record;
    const char *arguments = g->names.arguments;
    frame f = direct_frame(g);
    fill_inputs(&f, r, NULL, arguments);
    ignore_unused_parameters(&f);
    if (r->inputs.count == 0)
        return frame_text(&f);

    define_function(g, IN_HEADER, "void ", part_name(g, r, "bind"),
                    FORMAT(g, "%s *%s%s", part_name(g, r, "arguments"), arguments, lists.declared),
                    frame_text(&f));
    return FORMAT(g, "%s %s;\n%s(&%s%s);", arguments_type(g, r->self->type), arguments,
                  part_of(g, r->self->type, "bind"), arguments, lists.passed);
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

    const char *place = FORMAT(g, "%s->%s", g->names.self, field_path(g->memory, member));
    const shape *pointer = member->shape;
    for (; pointer->inner != block; pointer = pointer->inner) {
        if (pointer->kind != SHAPE_ARRAY)
            continue;
        const char *index = add_index(&f, &signature);
        bind(&f, pointer->index, index);
        place = FORMAT(g, "%s[%s]", place, index);
    }
    const char *offset = NULL;
    for (size_t i = 1; i < block->factors.count; i++) {
        const char *index = add_index(&f, &signature);
        offset = offset != NULL ? FORMAT(g, "(%s + %s)", offset, index) : index;
        offset = FORMAT(g, "%s * %s", offset, operand(&f, block->factors.items[i]));
    }

    const bool takes_parameters = count_used_parameters(&f) > 0;
    if (takes_parameters)
        ignore_unused_parameters(&f);
    const char *result = row_type(g, pointer, block);
    const bool is_retyped = block->inner->type != pointer->type->inner;
    say(&f, "return %s%s + %s;", is_retyped ? FORMAT(g, "(%s)", result) : "", place, offset);

    /* A kernel cannot read the host's globals. */
    result = FORMAT(g, "%s%s", f.reads_global ? "" : "CUDAGEN_HOST_DEVICE ", result);
    const char *name = row_function_name(g->memory, r, member);
    const char *parameters = FORMAT(g, "%s%s", join(g->memory, signature.declared, ", "),
                                    takes_parameters ? lists.declared : "");
    if (!g->is_cpp) {
        define_function(g, IN_HEADER, result, name, parameters, frame_text(&f));
        return;
    }
    const char *part = FORMAT(g, "%s_row", new_stem(g, field_path(g->memory, member)));
    define_function(g, IN_HEADER, result, part_name(g, r, part), parameters, frame_text(&f));
    const char *forward =
        FORMAT(g, "return %s(%s%s);", part_of(g, r->self->type, part),
               join(g->memory, signature.passed, ", "), takes_parameters ? lists.passed : "");
    APPEND(g->memory, g->interface,
           EXPAND(g, "function",
                  {"head", FORMAT(g, "%sinline %s%s", template_prefix(g), result, name)},
                  {"parameters", parameters}, {"body", forward}));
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

/* Transfers */

static const char *function_storage(const generator *g)
{
    return g->is_cpp ? FORMAT(g, "%sinline ", template_prefix(g)) : "static inline ";
}

static const char *bound_arguments(const generator *g)
{
    return g->record->inputs.count > 0 ? FORMAT(g, "&%s", g->names.arguments) : "NULL";
}

/* `each` for the four transfers that take no parameters. */
static const char *expand_others(const generator *g, const char *each, const char *separator,
                                 const hole of_record[4])
{
    const locals *names = &g->names;
    const struct {
        const char *verb, *stars, *to, *from;
    } transfers[] = {{"from_device", "*", names->host, names->device},
                     {"update_device", "*", names->device, names->host},
                     {"clone_from_device", "**", names->host, names->device},
                     {"device_view", "*", names->view, names->device}};
    strings others = {0};
    for (size_t i = 0; i < LENGTH(transfers); i++)
        APPEND(g->memory, others,
               EXPAND(g, each, {"verb", transfers[i].verb}, {"stars", transfers[i].stars},
                      {"to", transfers[i].to}, {"from", transfers[i].from}, of_record[0],
                      of_record[1], of_record[2], of_record[3]));
    return join(g->memory, others, separator);
}

const char *emit_specialisations(const generator *g)
{
    return EXPAND(g, "transfers",
                  {"common", expand_others(g, "forwarder", "\n", (const hole[4]){{NULL, NULL}})},
                  {"specialisations", join(g->memory, g->specialisations, "\n\n")});
}

/* The record's type as seen from within namespace cudagen. */
static const char *global_type(const generator *g)
{
    const declaration *declared = g->record->declaration;
    if (g->is_cpp)
        return g->type;
    return FORMAT(g, "%s::%s", declared->is_extern && declared->is_tagged ? "struct " : "",
                  declared->name);
}

void emit_interface(generator *g)
{
    const declaration *declared = g->record->declaration;
    const parameter_lists lists = list_parameters(g);
    const bool has_comment = declared->is_extern && declared->comment != NULL;
    APPEND(g->memory, g->interface,
           emit_comment(g, has_comment ? FORMAT(g, "%s: %s", declared->name, declared->comment)
                                       : declared->name));

    const char *binding_text = emit_binding(g, lists);
    emit_row_functions(g, &g->record->body, lists);
    if (!g->is_cpp)
        APPEND(g->memory, g->interface, join(g->memory, g->parts, "\n\n"));

    const hole storage = {"inline", function_storage(g)}, name = {"name", g->record->short_name};
    const hole own_type = {"type", g->type},
               descriptor = {"descriptor",
                             FORMAT(g, "&%s", part_of(g, g->record->self->type, "type"))};
    const hole parameters = {"parameters", lists.declared}, passed = {"passed", lists.passed};
    const char *others =
        expand_others(g, "transfer", "\n\n", (const hole[]){storage, name, own_type, descriptor});
    APPEND(g->memory, g->interface,
           EXPAND(g, "interface", storage, name, own_type, descriptor, parameters, passed,
                  {"others", others}, {"bind", binding_text}, {"bound", bound_arguments(g)}));
    APPEND(g->memory, g->specialisations,
           EXPAND(g, "specialisation", name, {"type", global_type(g)}, descriptor, parameters,
                  passed, {"template_parameters", template_parameters(g)}));

    const hole of_record[] = {
        storage,     parameters, passed, {"bind", binding_text}, {"bound", bound_arguments(g)},
        {NULL, NULL}};
    if (g->record->columns != NULL)
        emit_column_calls(g, of_record);
    if (g->mpi.is_wanted)
        emit_messages(g, of_record);
}
