/*
 * Fills in the arguments that one walker passes to the next: a record's inputs, which come from its
 * parameters, or the closure of a table's walker, which holds what it reads from outside the table.
 */
#include "walkers/frame.h"

/* Arguments are compared as bytes. Only an extern scalar can leave padding among them. */
static void clear_padding(frame *f, const char *address)
{
    add_line(f, "memset(%s, 0, sizeof *%s);", address, address);
}

void fill_inputs(frame *f, const record *used, const expressions *values, const char *address)
{
    generator *g = f->g;
    const char *target =
        *address == '&' ? FORMAT(g, "%s.", address + 1) : FORMAT(g, "%s->", address);
    bool may_have_padding = false;
    for (size_t i = 0; i < used->inputs.count; i++)
        may_have_padding |= used->inputs.items[i]->place->value == VALUE_FOREIGN;
    if (may_have_padding)
        clear_padding(f, address);

    for (size_t i = 0; i < used->inputs.count; i++) {
        const input *needed = used->inputs.items[i];
        const char *member = FORMAT(g, "%s%s", target, needed->name);
        for (size_t j = 0; j < needed->indices.count; j++) {
            const char *length = FORMAT(g, "(int64_t)(sizeof %s / sizeof %s[0])", member, member);
            member = FORMAT(g, "%s[%s]", member, open_loop(f, needed->indices.items[j], length));
        }
        add_line(f, "%s = %s;", member,
                 value(f, values != NULL ? values->items[i] : needed->place));
        for (size_t j = 0; j < needed->indices.count; j++)
            close_block(f);
    }
}

const char *fill_closure(frame *f, const frame *inner, const char *type_name)
{
    if (inner->captures.count == 0)
        return "NULL";
    const char *name = new_local(f, "next"), *address = FORMAT(f->g, "&%s", name);
    add_line(f, "%s %s;", type_name, name);
    if (inner->may_have_padding)
        clear_padding(f, address);
    for (size_t i = 0; i < inner->captures.count; i++) {
        const capture *c = &inner->captures.items[i];
        if (c->is_array)
            add_line(f, "memcpy(%s.%s, %s, sizeof %s);", name, c->name, c->value, c->value);
        else
            add_line(f, "%s.%s = %s;", name, c->name, c->value);
    }
    return address;
}
