/* Descriptors: a record's, and the anonymous ones for what its pointers and arrays hold. */
#include "walkers/descriptors.h"

#include "walkers/frame.h"

/* A descriptor for elements that several fields have in common names this many of those fields. */
enum { MOST_TITLES = 3 };

/* What a descriptor says, less its name. Each member is C text. */
typedef struct description {
    const char *size, *alignment;
    const char *spans, *walker, *arguments_size, *layout;
    size_t span_count;
    bool has_flexible_member, has_counted_pointer, reads_global, has_fixed_links, is_class,
        has_unlisted_fields, is_part_of_field;
} description;

typedef struct shared_descriptor {
    const char *address, *name;
    description facts;
    strings titles;
    generator definer; /* as it was then, to write the definition again */
    size_t definition;
} shared_descriptor;

static description describe(const generator *g, const type *t)
{
    return (description){size_of(g, t), alignment_of(g, t),    "NULL",
                         "NULL",        .arguments_size = "0", .layout = "NULL"};
}

static const char *spell_traits(const generator *g, const description *facts)
{
    strings traits = {0};
    if (facts->has_flexible_member)
        APPEND(g->memory, traits, "CUDAGEN_HAS_FLEXIBLE_MEMBER");
    if (facts->has_counted_pointer)
        APPEND(g->memory, traits, "CUDAGEN_HAS_COUNTED_POINTER");
    if (facts->reads_global)
        APPEND(g->memory, traits, "CUDAGEN_READS_GLOBAL");
    if (facts->has_fixed_links && facts->is_class)
        APPEND(g->memory, traits,
               FORMAT(g, "(cudagen_detail::has_tables<%s> ? 0 : unsigned{CUDAGEN_HAS_FIXED_LINKS})",
                      g->type));
    else if (facts->has_fixed_links)
        APPEND(g->memory, traits, "CUDAGEN_HAS_FIXED_LINKS");
    if (facts->has_unlisted_fields)
        APPEND(g->memory, traits, "CUDAGEN_HAS_UNLISTED_FIELDS");
    if (facts->is_part_of_field)
        APPEND(g->memory, traits, "CUDAGEN_IS_PART_OF_FIELD");
    return traits.count > 0 ? join(g->memory, traits, " | ") : "0";
}

static const char *initializer(const generator *g, const char *name, const description *facts)
{
    const char *items[] = {FORMAT(g, "\"%s\"", name),
                           facts->size,
                           facts->alignment,
                           FORMAT(g, "%s, %zu", facts->spans, facts->span_count),
                           facts->walker,
                           facts->arguments_size,
                           spell_traits(g, facts),
                           facts->layout};
    return initializer_list(g->memory, (strings){items, LENGTH(items)});
}

/* The name of an artifact of the current record. The record's own have an empty stem. */
static const char *named(const generator *g, const char *stem, const char *artifact)
{
    return artifact_name(g, g->record,
                         FORMAT(g, "%s%s%s", stem, *stem != '\0' ? "_" : "", artifact));
}

static const char *address_of_artifact(const generator *g, const char *stem, const char *artifact)
{
    return FORMAT(g, "&%s",
                  artifact_of(g, g->record->self->type, FORMAT(g, "%s_%s", stem, artifact)));
}

/*
 * In C++ only the record that defines an artifact may use it again: it can depend on a template's
 * parameters, and the linker may take two records from files that lay them out differently.
 */
static const void *sharing_scope(const generator *g)
{
    return g->is_cpp ? (const void *)&g->record->self : &g->definitions;
}

static void define_spans(generator *g, const char *stem, strings spans, const frame *f,
                         description *facts)
{
    facts->has_counted_pointer = f->has_counted_pointer;
    facts->reads_global = f->reads_global;
    facts->has_fixed_links = f->lines.count > 0 && !f->reads_objects && !f->reads_global;
    for (size_t i = 0; i < f->counts.count; i++)
        APPEND(g->memory, spans, f->counts.items[i]);
    facts->spans = named(g, stem, "spans");
    facts->span_count = spans.count;
    define_object(g, IN_SOURCE, "cudagen_span", FORMAT(g, "%s[%zu]", facts->spans, spans.count),
                  initializer_list(g->memory, spans));
}

const char *plain_descriptor(generator *g, const shape *element)
{
    const type *t = element->type;
    while (element->kind == SHAPE_ARRAY)
        element = element->inner;
    const bool has_structs = element->kind == SHAPE_RECORD;
    if (g->is_cpp && !has_structs)
        return FORMAT(g, "&cudagen_detail::plain<%s, %s>", size_of(g, t), alignment_of(g, t));
    const char *type_name = spell_instance(g, t);
    const char *key = has_structs ? FORMAT(g, "fields of %s", type_name) : type_name;
    char *address = dictionary_find(g->memory, sharing_scope(g), key);
    if (address != NULL)
        return address;

    const char *stem = new_stem(g, type_name);
    description facts = describe(g, t);
    if (has_structs)
        define_spans(g, stem, single_span(g, whole_span(g, t, "DATA")), &(frame){0}, &facts);
    define_object(g, IN_SOURCE, "cudagen_type", named(g, stem, "type"),
                  has_structs ? initializer(g, "data", &facts)
                              : FORMAT(g, "CUDAGEN_PLAIN(%s)", type_name));
    address = FORMAT(g, "%s", address_of_artifact(g, stem, "type"));
    dictionary_add(g->memory, sharing_scope(g), key, address);
    return address;
}

/* Walkers */

/* The statement that opens a walker: it gives the arguments their type, if they are read. */
static const char *unpack(const generator *g, const char *type_name, bool is_read)
{
    if (!is_read)
        return "";
    return FORMAT(g, "const %s *%s = (const %s *)%s;", type_name, g->names.arguments, type_name,
                  g->names.closure);
}

static const char *define_walking(generator *g, const char *result, const char *name,
                                  const char *body)
{
    const locals *names = &g->names;
    define_function(g, IN_SOURCE, result, name,
                    FORMAT(g, "cudagen_walk *%s, const void *%s, size_t %s, const void *%s",
                           names->walk, names->objects, names->count, names->closure),
                    body);
    return name;
}

static const char *loop_over(const generator *g, const type *t, const char *setup, const char *body)
{
    return EXPAND(g, "walker", {"setup", setup},
                  {"declaration", const_pointer(g, t, g->names.self)},
                  {"cast", const_cast_to(g, t)}, {"body", body});
}

/* Returns the statement that opens the walker. */
static const char *define_closure(const frame *inner, const char *stem, description *facts)
{
    generator *g = inner->g;
    const char *type_name = named(g, stem, "arguments");
    strings members = {0};
    for (size_t i = 0; i < inner->captures.count; i++)
        APPEND(g->memory, members, inner->captures.items[i].declaration);
    if (members.count > 0) {
        define_struct(g, IN_SOURCE, type_name, members);
        facts->arguments_size = FORMAT(g, "sizeof(%s)", type_name);
    }
    return unpack(g, type_name, members.count > 0);
}

/* The runtime's messages about the elements use the descriptor's name. */
static void add_title(generator *g, shared_descriptor *shared, const char *title)
{
    if (shared->titles.count > MOST_TITLES)
        return;
    add_once(g->memory, &shared->titles, title);
    if (shared->titles.count > MOST_TITLES)
        LAST(shared->titles) = "a field like them";
    g->definitions.items[shared->definition] =
        object_definition(&shared->definer, IN_SOURCE, "cudagen_type", shared->name,
                          initializer(g, join(g->memory, shared->titles, " or "), &shared->facts));
}

reference elements_descriptor(frame *f, const shape *array, const char *base)
{
    generator *g = f->g;
    const locals *names = &g->names;
    const type *t = array->inner->type;
    frame inner = {g, f, .field = f->field};
    bind(&inner, array->index, FORMAT(g, "(%s + (int64_t)%s)", names->first, names->i));
    const bool loops = walk_elements(&inner, array);
    const char *body = frame_text(&inner), *first = "";
    if (array->index != NULL && inner.bindings.items[0].is_used) {
        f->reads_objects = inner.reads_objects = true;
        const char *here = call(&inner, "pointer_to", "%s", names->objects);
        first = FORMAT(g, "\nconst int64_t %s = %s;", names->first,
                       call(&inner, "difference", "%s, %s, %s", here,
                            add_capture(&inner, "base", "const void *", "", base), size_of(g, t)));
    }

    const char *key = FORMAT(g, "%s\n%s", spell_instance(g, t), body);
    shared_descriptor *shared =
        inner.captures.count == 0 ? dictionary_find(g->memory, sharing_scope(g), key) : NULL;
    if (shared != NULL) {
        add_title(g, shared, field_title(g, f->field));
        return (reference){shared->address, "NULL"};
    }

    const char *stem = new_stem(g, field_path(g->memory, f->field));
    description facts = describe(g, t);
    facts.is_part_of_field = true;
    define_spans(g, stem, single_span(g, whole_span(g, t, role_of(array->inner))), &inner, &facts);
    const char *setup = FORMAT(g, "%s%s", define_closure(&inner, stem, &facts), first);
    facts.walker =
        define_walking(g, "CUDAGEN_WALKER ", named(g, stem, "walk"),
                       loops ? loop_over(g, t, setup, body)
                             : FORMAT(g, "%s%s%s", setup, *setup != '\0' ? "\n" : "", body));

    shared = NEW(g->memory, shared_descriptor, address_of_artifact(g, stem, "type"),
                 named(g, stem, "type"), facts, .definer = *g);
    shared->definition = define_object(g, IN_SOURCE, "cudagen_type", shared->name, "");
    add_title(g, shared, field_title(g, f->field));
    if (inner.captures.count == 0)
        dictionary_add(g->memory, sharing_scope(g), key, shared);
    return (reference){shared->address, fill_closure(f, &inner, named(g, stem, "arguments"))};
}

reference terminator(frame *f, const shape *array)
{
    generator *g = f->g;
    const type *t = array->it->type;
    frame inner = {g, f, .field = f->field};
    bind(&inner, array->it, g->names.self);
    const char *condition = value(&inner, array->until);

    const char *stem = new_stem(g, field_path(g->memory, f->field));
    description facts = describe(g, t);
    define_spans(g, stem, single_span(g, whole_span(g, t, "EMBEDDED")), &inner, &facts);
    const char *setup = define_closure(&inner, stem, &facts);
    const char *test = FORMAT(g, "if (%s)\n    return %s;", condition, g->names.i);
    const char *find =
        define_walking(g, "size_t ", named(g, stem, "find"),
                       FORMAT(g, "%s\nreturn %s;", loop_over(g, t, setup, test), g->names.count));
    define_object(
        g, IN_SOURCE, "cudagen_terminator", named(g, stem, "end"),
        FORMAT(g, "{%s,\n    %s}", initializer(g, field_title(g, f->field), &facts), find));
    return (reference){address_of_artifact(g, stem, "end"),
                       fill_closure(f, &inner, named(g, stem, "arguments"))};
}

static void define_inputs(generator *g, description *facts)
{
    strings members = {0};
    for (size_t i = 0; i < g->record->inputs.count; i++) {
        const input *needed = g->record->inputs.items[i];
        ADD(g, members, "%s %s%s", storage_type(g, needed->place), needed->name,
            input_dimensions(g, needed));
    }
    if (members.count == 0)
        return;
    define_struct(g, EXPORTED, named(g, "", "arguments"), members);
    facts->arguments_size = FORMAT(g, "sizeof(%s)", named(g, "", "arguments"));
    if (g->is_cpp)
        ADD(g, g->declared, "static constexpr size_t cudagen_arguments_size = %s;",
            facts->arguments_size);
}

/* Only the C++ compiler knows whether a class has virtual functions, and so needs a walker. */
static const char *define_record_walker(frame *f, bool is_class)
{
    generator *g = f->g;
    if (f->lines.count == 0)
        return is_class ? FORMAT(g, "cudagen_detail::table_walker<%s>()", g->type) : "NULL";
    const bool leads_further = f->lines.count > f->n_table_lines;
    if (is_class)
        add_line(f, "cudagen_detail::walk_tables(%s, %s);", g->names.walk, g->names.self);
    const char *setup = unpack(g, named(g, "", "arguments"), f->uses_inputs);
    const char *walker = define_walking(g, "CUDAGEN_WALKER ", named(g, "", "walk"),
                                        loop_over(g, g->record->self->type, setup, frame_text(f)));
    return leads_further ? walker
                         : FORMAT(g, "cudagen_detail::table_walker<%s>(%s)", g->type, walker);
}

void emit_descriptor(generator *g, bool has_checks)
{
    const record *r = g->record;
    description facts = describe(g, r->self->type);
    facts.has_flexible_member = r->has_flexible_member;
    facts.has_unlisted_fields = r->hides_rest;
    facts.layout = own_layout(g);
    if (r->has_flexible_member)
        facts.size = field_begin(g, g->type, LAST(r->body.fields));
    define_inputs(g, &facts);

    frame f = {.g = g};
    bind(&f, r->self, g->names.self);
    walk_fields(&f, &r->body);

    define_spans(g, "", record_spans(g), &f, &facts);
    facts.is_class = g->is_cpp && r->declaration->is_extern;
    facts.walker = define_record_walker(&f, facts.is_class);

    /* A template's checks are compiled only if something names them. */
    if (has_checks && r->template_parameters.count > 0)
        facts.size = FORMAT(g, "((void)&%s, %s)", named(g, "", "check"), facts.size);
    define_object(g, WITH_LAYOUT, "cudagen_type", named(g, "", "type"),
                  initializer(g, r->declaration->name, &facts));
}
