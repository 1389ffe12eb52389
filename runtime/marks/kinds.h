/*
 * A class is one way of reaching memory: a type, in a direction, with arguments. The shadow keeps
 * one bit for each object of a class, and the class says what that bit means for the object's
 * bytes.
 */
#ifndef CUDAGEN_MARKS_KINDS_H
#define CUDAGEN_MARKS_KINDS_H

#include "base/arena.h"
#include "cudagen_walk.h"
#include "base/bits.h"
#include "base/spin.h"

/* What can be true of a byte. A byte that is reached in several ways gets the union. */
typedef enum plane {
    /* Has a place in the image: HELD, or between a [first:count] pointer and its elements. */
    PLANE_ROOM,
    /* Part of an object. */
    PLANE_HELD,
    /* HELD, and not padding. */
    PLANE_FIELD,
    /* @used capacity. */
    PLANE_SPARE,
    PLANE_SEND,
    PLANE_BACK,
    /* BACK, or SPARE that would be BACK if it were used. */
    PLANE_RETURNABLE,
    /* Decides what is reached: a pointer, a count, a tag or a terminator. */
    PLANE_SHAPE,
    /* SHAPE by its whole value. In a string, only whether a byte is zero matters. */
    PLANE_EXACT,
    /* Part of a string. */
    PLANE_TEXT,
    /* A count or tag that is read for an object whose links return. */
    PLANE_GOVERNING,
    /* Part of a union that a @host member covers. */
    PLANE_HOST_MEMBER,
    /* The rest hold for a pointer's first byte only. */
    PLANE_POINTER,
    /* A pointer to no elements, or whose @if does not hold. It is not NULL, and may be junk. */
    PLANE_IDLE,
    N_PLANES
} plane;

typedef unsigned plane_set;

#define IN_PLANE(name) (1u << PLANE_##name)
#define PADDING_PLANES (IN_PLANE(ROOM) | IN_PLANE(HELD))
#define OBJECT_PLANES (PADDING_PLANES | IN_PLANE(FIELD))
#define SHAPE_PLANES (OBJECT_PLANES | IN_PLANE(SEND) | IN_PLANE(SHAPE))
#define TEXT_PLANES (SHAPE_PLANES | IN_PLANE(TEXT))
#define COUNT_PLANES (SHAPE_PLANES | IN_PLANE(EXACT))
#define START_PLANES (IN_PLANE(POINTER) | IN_PLANE(IDLE))

/* The attributes met on the way to an object: a set of these. */
typedef unsigned route;
enum { ROUTE_NOT_SENT = 1, ROUTE_NOT_RETURNED = 2 };

/* The innermost attribute decides what is sent. Nothing behind an @in returns. */
static inline route extend_route(route so_far, cudagen_direction attribute)
{
    if (attribute == CUDAGEN_IN)
        return ROUTE_NOT_RETURNED;
    return attribute == CUDAGEN_OUT ? so_far | ROUTE_NOT_SENT : so_far;
}

plane_set cudagen_planes_of_role(cudagen_role role, route way);

/* Bytes of an object that are in some planes. Where segments overlap, their planes add up. */
typedef struct segment {
    size_t begin, end;
    plane_set planes;
    /* NULL, or the bytes are an array, larger than a page, of these, whose padding is left out. */
    const struct outline *elements;
} segment;

/* Tells whether a pointer leads to one of `count` elements, by one multiplication. */
typedef struct element_test {
    uintptr_t first;
    uint64_t inverse, count;
    unsigned rotation;
} element_test;

static inline element_test test_for_elements(uintptr_t first, size_t count, size_t size)
{
    const unsigned rotation = lowest_bit(size);
    const uint64_t odd = size >> rotation;
    /* Newton's method: each step doubles the number of correct bits, from three. */
    uint64_t inverse = odd;
    for (int step = 0; step < 5; step++)
        inverse *= 2 - odd * inverse;
    return (element_test){first, inverse, count, rotation};
}

/* An element's index. For any other pointer, no less than the count. */
static ALWAYS_INLINE uint64_t element_number(const element_test *test, uintptr_t pointer)
{
    const uint64_t product = (pointer - test->first) * test->inverse;
    return product >> test->rotation | product << (-test->rotation & 63);
}

static ALWAYS_INLINE bool is_element(const element_test *test, uintptr_t pointer)
{
    return element_number(test, pointer) < test->count;
}

typedef struct class_key {
    /* NULL for bytes or pointer slots that are all in `planes`, apart from any padding. */
    const cudagen_type *type;
    /* NULL if the objects are plain and have no padding. */
    const struct outline *shape;
    plane_set planes;
    route way;
    /* One bit of the shadow stands for 1 << grain bytes. */
    unsigned grain;
    /* Not 0 for the class that marks where over-aligned objects start. */
    size_t anchor_alignment;
} class_key;

typedef struct mark_class {
    class_key key;
    size_t id, size;
    /* Rounds an address down to the first that its word of the shadow stands for. */
    uintptr_t word_mask;
    /* The bits of an array that starts at the first bit of a word. */
    uint64_t array_bits;
    /* Plus a region's number, this is unique to the class and the region, and never 0. */
    uintptr_t sheet_tag;
    /* Whether an object is one grain, so that an array is a run of set bits. */
    bool is_solid;
    /* Whether a newly marked object has to be walked, or is too large to have patterns. */
    bool needs_visit;
    /* Whether some of an object is in PLANE_FIELD but not in PLANE_SEND. */
    bool has_kept_bytes;
    /* Whether some of an object returns and is no pointer, count or tag. */
    bool returns_data;
    /* For each plane, a bit for each byte of an object, or NULL if none is set. */
    const uint64_t *patterns[N_PLANES];
    /* The planes that some of an object's bytes are in, and some that all are in. */
    plane_set pattern_planes, uniform_planes;
    const segment *segments;
    size_t n_segments;

    /* The first few values of a type's arguments get a class each, in a chain. The last class of
     * the chain, which has no `arguments`, stands for all other values. */
    const void *arguments;
    bool mixes_arguments;
    _Atomic(struct mark_class *) next_variant;

    /* These five hold for the current walk only. */

    /* The largest array, or NULL. Pointers into it need no marks. */
    _Atomic(const element_test *) bulk;
    /* For a table whose pointers each lead to one object: their class, or NULL if not known yet. */
    _Atomic(struct mark_class *) targets;
    /* Whether such tables are marked without being read. See assume.h. */
    atomic_bool is_assumed;
    /* Whether a large table leads to objects of the class. */
    atomic_bool is_listed;
    /* NULL, or in an image a bit for each eight bytes of it: a pointer has led there. */
    _Atomic(uint64_t *) seen;

    struct mark_class *next;
} mark_class;

/* A copy's classes. They outlive each walk, so the marks of two walks can be compared. */
typedef struct class_table {
    spin_lock lock;
    arena memory;
    mark_class *buckets[64];
    struct outline *outlines[16];
    size_t count;
    bool has_unaligned_pointers, has_host_members;
    /* Set once an assumption has failed, after which no walk makes any. */
    bool has_strays;
    /* Set before the first walk, for a message: it carries the host's @out data too. */
    bool sends_results;
    /* The same, for columns: types whose objects each get a start bit, even if they are plain. */
    const cudagen_type *const *numbered_types;
    size_t n_numbered_types;
} class_table;

static inline plane_set planes_in_table(const class_table *table, cudagen_role role, route way)
{
    return cudagen_planes_of_role(role, table->sends_results ? way & ROUTE_NOT_RETURNED : way);
}

/*
 * The class of objects of `type` whose addresses end in the bits of `address`. For a plain type,
 * `planes` replaces those of its data unless it is 0. NULL if memory runs out, as for the others.
 */
mark_class *cudagen_class_of(class_table *table, const cudagen_type *type, route way,
                             plane_set planes, uintptr_t address);

/* The class of a segment's `elements`, which start at `address`. They are never walked. */
mark_class *cudagen_class_of_elements(class_table *table, const segment *array, uintptr_t address);

mark_class *cudagen_anchor_class(class_table *table, size_t alignment);

/* The class in the chain after `base` that stands for `arguments`. */
mark_class *cudagen_variant_of(class_table *table, mark_class *base, const void *arguments);

/* The planes of the byte at `offset` in an object. */
plane_set cudagen_planes_at(const mark_class *kind, size_t offset);

/* Clears what the classes know of the current walk. */
void cudagen_forget_walk(class_table *table);

#endif
