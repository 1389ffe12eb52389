/*
 * The body of one generated function.
 *
 * A record's walker sees the record and its inputs. The walker of a table within it sees only its
 * own elements and a closure: whatever else its expressions read is evaluated by the frame that
 * encloses it, and captured.
 */
#ifndef GEN_FRAME_H
#define GEN_FRAME_H

#include "emit/emit.h"

typedef struct binding {
    const variable *variable;
    const char *text; /* the value; for an object, a pointer to it */
    bool is_used;
} binding;

typedef struct capture {
    const char *name, *declaration;
    const char *value; /* in the enclosing frame */
    bool is_array;
} capture;

typedef struct frame {
    generator *g;
    struct frame *enclosing;
    const field *field; /* that is being walked */
    LIST(binding) bindings;
    LIST(capture) captures;
    strings counts; /* a span for each part of the frame's object that is read as a number */
    strings lines;
    int depth, names_made;
    /* Plain C that reads the user's own objects, outside any walk. */
    bool is_direct;
    bool uses_inputs, reads_objects, reads_global, may_have_padding, has_counted_pointer;
    size_t n_table_lines; /* that do nothing unless some class has virtual functions */
} frame;

/* A descriptor's address, and that of the arguments for its walker. */
typedef struct reference {
    const char *descriptor, *arguments;
} reference;

/* frame.c */

void add_line(frame *f, const char *pattern, ...) PRINTF(2, 3);
void open_block(frame *f, const char *pattern, ...) PRINTF(2, 3);
void open_else(frame *f);
void close_block(frame *f);
const char *frame_text(const frame *f);
const char *new_local(frame *f, const char *wanted);

/* A call of the runtime's cudagen_`name`, with the walk before the other arguments. */
const char *call(const frame *f, const char *name, const char *pattern, ...) PRINTF(3, 4);

void bind(frame *f, const variable *v, const char *text);
binding *binding_of(const frame *f, const variable *v);

/* Opens a loop that binds `index`, if there is one, and returns its counter. */
const char *open_loop(frame *f, const variable *index, const char *length);

/* The text of `value`, which the enclosing frame evaluates, in this one. */
const char *add_capture(frame *f, const char *name, const char *type_name, const char *dimensions,
                        const char *value);

/* The C type of a member that holds the value of `e`, and the dimensions of an input's member. */
const char *storage_type(const generator *g, const expression *e);
const char *input_dimensions(const generator *g, const input *needed);

/* "(const T *)" and "const T *name", for a pointer to const that comes from a void pointer. */
const char *const_cast_to(const generator *g, const type *t);
const char *const_pointer(const generator *g, const type *t, const char *name);

/* As what a `const void *` takes: the address of `place`, or the value of a pointer there. */
const char *address_of(const frame *f, const type *t, const char *place);
const char *pointer_in(const frame *f, const type *t, const char *place);

/* Element `index` of the array at `place`, or of what the pointer there leads to; also in a kernel.
 */
const char *element_in(const generator *g, const type *t, const char *place, const char *index);

/* expressions.c */

const char *value(frame *f, const expression *e);

/* The same, safe beside any operator. */
const char *operand(frame *f, const expression *e);

bool can_fail(const expression *e);

/* places.c */

const char *place_value(frame *f, const expression *place);
const char *place_address(frame *f, const expression *place);
const char *offset_from_root(frame *f, const expression *place);

/* arguments.c */

/* Sets the inputs of `used` at `address`: to `values`, or without those from its own parameters. */
void fill_inputs(frame *f, const record *used, const expressions *values, const char *address);

/* Declares and fills the closure of `inner`, whose type is named `type_name`; returns its address.
 */
const char *fill_closure(frame *f, const frame *inner, const char *type_name);

/* walkers.c */

void walk_fields(frame *f, const group *fields);

/* Walks the elements of `array`. Returns whether that is one at a time, in a loop that is left out.
 */
bool walk_elements(frame *f, const shape *array);

/* spans.c */

const char *spell_direction(direction flow);
const char *role_of(const shape *s);

/* Whether the field's deduced description adds its spans to its owner's, which is quicker to walk.
 */
bool is_inlined(const field *member);
const char *span_of(const generator *g, const char *offset, const char *size, const char *role);

/* All of an object of type `t`, less the padding of any structs in it. */
const char *whole_span(const generator *g, const type *t, const char *role);

/* A whole field of `owner`, whose role is "DATA", "POINTERS" or "COUNT". */
const char *member_span(const generator *g, const char *role, const char *owner,
                        const field *member);

strings single_span(const generator *g, const char *text);

/* Those of the current record's fields. */
strings record_spans(generator *g);

/* descriptors.c */

/* For elements that are never walked. */
const char *plain_descriptor(generator *g, const shape *element);

/* `base` points at the element whose index is 0. */
reference elements_descriptor(frame *f, const shape *array, const char *base);
reference terminator(frame *f, const shape *array);

#endif
