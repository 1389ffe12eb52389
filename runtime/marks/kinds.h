/*
 * A kind is one way of reaching memory: a type, in a direction, with arguments. The mark set keeps
 * one bit for each object of a kind, and the kind says what that bit means for the object's
 * bytes.
 */
#ifndef CUDAGEN_MARKS_KINDS_H
#define CUDAGEN_MARKS_KINDS_H

#include "base/arena.h"
#include "base/bits.h"
#include "base/spin.h"
#include "cudagen_walk.h"
#include "marks/element_test.h"

/* What can be true of a byte. A byte that is reached in several ways gets the union. */
typedef enum byte_flag {
    /* Has a place in the image: HELD, or between a [first:count] pointer and its elements. */
    FLAG_ROOM,
    /* Part of an object. */
    FLAG_HELD,
    /* HELD, and not padding. */
    FLAG_FIELD,
    /* @used capacity. */
    FLAG_SPARE,
    FLAG_SEND,
    FLAG_BACK,
    /* BACK, or SPARE that would be BACK if it were used. */
    FLAG_RETURNABLE,
    /* Decides what is reached: a pointer, a count, a tag or a terminator. */
    FLAG_SHAPE,
    /* SHAPE by its whole value. In a string, only whether a byte is zero matters. */
    FLAG_EXACT,
    /* Part of a string. */
    FLAG_TEXT,
    /* A count or tag that is read for an object whose links return. */
    FLAG_GOVERNING,
    /* Part of a union that a @host member covers. */
    FLAG_HOST_MEMBER,
    /* The rest hold for a pointer's first byte only. */
    FLAG_POINTER,
    /* A pointer to no elements, or whose @if does not hold. It is not NULL, and may be junk. */
    FLAG_IDLE,
    N_FLAGS
} byte_flag;

typedef unsigned flag_set;

#define FLAG(name) (1u << FLAG_##name)
#define PADDING_FLAGS (FLAG(ROOM) | FLAG(HELD))
#define OBJECT_FLAGS (PADDING_FLAGS | FLAG(FIELD))
#define SHAPE_FLAGS (OBJECT_FLAGS | FLAG(SEND) | FLAG(SHAPE))
#define TEXT_FLAGS (SHAPE_FLAGS | FLAG(TEXT))
#define COUNT_FLAGS (SHAPE_FLAGS | FLAG(EXACT))
#define START_FLAGS (FLAG(POINTER) | FLAG(IDLE))

/* The attributes met on the way to an object: a set of these. */
typedef unsigned direction_mask;
enum { NOT_SENT = 1, NOT_RETURNED = 2 };

/* The innermost attribute decides what is sent. Nothing behind an @in returns. */
static inline direction_mask extend_directions(direction_mask so_far, cudagen_direction attribute)
{
    if (attribute == CUDAGEN_IN)
        return NOT_RETURNED;
    return attribute == CUDAGEN_OUT ? so_far | NOT_SENT : so_far;
}

flag_set cudagen_flags_of_role(cudagen_role role, direction_mask directions);

/* Bytes of an object that are in some flags. Where segments overlap, their flags add up. */
typedef struct segment {
    size_t begin, end;
    flag_set flags;
    /* NULL, or the bytes are an array, larger than a page, of these, whose padding is left out. */
    const struct outline *elements;
} segment;

typedef struct kind_key {
    /* NULL for bytes or pointer slots that are all in `flags`, apart from any padding. */
    const cudagen_type *type;
    /* NULL if the objects are plain and have no padding. */
    const struct outline *shape;
    flag_set flags;
    direction_mask directions;
    /* One bit of the mark set stands for 1 << grain bytes. */
    unsigned grain;
    /* Not 0 for the kind that marks where over-aligned objects start. */
    size_t anchor_alignment;
} kind_key;

typedef struct object_kind {
    kind_key key;
    size_t id, size;
    /* Rounds an address down to the first that its word of the mark set stands for. */
    uintptr_t word_mask;
    /* The bits of an array that starts at the first bit of a word. */
    uint64_t array_bits;
    /* Plus a region's number, this is unique to the kind and the region, and never 0. */
    uintptr_t bitmap_tag;
    /* Whether an object is one grain, so that an array is a run of set bits. */
    bool is_solid;
    /* Whether a newly marked object has to be walked, or is too large to have patterns. */
    bool needs_visit;
    /* Whether some of an object is in FLAG_FIELD but not in FLAG_SEND. */
    bool has_kept_bytes;
    /* Whether some of an object returns and is no pointer, count or tag. */
    bool returns_data;
    /* For each flag, a bit for each byte of an object, or NULL if none is set. */
    const uint64_t *patterns[N_FLAGS];
    /* The flags that some of an object's bytes are in, and some that all are in. */
    flag_set pattern_flags, uniform_flags;
    const segment *segments;
    size_t n_segments;

    /* The first few values of a type's arguments get a kind each, in a chain. The last kind of
     * the chain, which has no `arguments`, stands for all other values. */
    const void *arguments;
    bool mixes_arguments;
    _Atomic(struct object_kind *) next_variant;

    /* These five hold for the current walk only. */

    /* The largest array, or NULL. Pointers into it need no marks. */
    _Atomic(const element_test *) largest_array;
    /* For a table whose pointers each lead to one object: their kind, or NULL if not known yet. */
    _Atomic(struct object_kind *) targets;
    /* Whether such tables are marked without being read. See assume.h. */
    atomic_bool is_speculated;
    /* Whether a large table leads to objects of the kind. */
    atomic_bool is_listed;
    /* NULL, or in an image a bit for each eight bytes of it: a pointer has led there. */
    _Atomic(uint64_t *) seen;

    struct object_kind *next;
} object_kind;

/* A copy's kinds. They outlive each walk, so the marks of two walks can be compared. */
typedef struct kind_table {
    spin_lock lock;
    arena memory;
    object_kind *buckets[64];
    struct outline *outlines[16];
    size_t count;
    bool has_unaligned_pointers, has_host_members;
    /* Set once an speculation has failed, after which no walk makes any. */
    bool has_missed;
    /* Set before the first walk, for a message: it carries the host's @out data too. */
    bool sends_results;
    /* The same, for columns: types whose objects each get a start bit, even if they are plain. */
    const cudagen_type *const *numbered_types;
    size_t n_numbered_types;
} kind_table;

/* False for mere room, where the host need have no memory. */
static inline bool is_held(const object_kind *kind)
{
    return (kind->segments->flags & FLAG(HELD)) != 0;
}

static inline flag_set flags_in_table(const kind_table *table, cudagen_role role,
                                      direction_mask directions)
{
    return cudagen_flags_of_role(role,
                                 table->sends_results ? directions & NOT_RETURNED : directions);
}

/*
 * The kind of objects of `type` whose addresses end in the bits of `address`. For a plain type,
 * `flags` replaces those of its data unless it is 0. NULL if memory runs out, as for the others.
 */
object_kind *cudagen_kind_of(kind_table *table, const cudagen_type *type, direction_mask directions,
                             flag_set flags, uintptr_t address);

/* The kind of a segment's `elements`, which start at `address`. They are never walked. */
object_kind *cudagen_kind_of_elements(kind_table *table, const segment *array, uintptr_t address);

object_kind *cudagen_anchor_kind(kind_table *table, size_t alignment);

/* The kind in the chain after `base` that stands for `arguments`. */
object_kind *cudagen_variant_of(kind_table *table, object_kind *base, const void *arguments);

/* The flags of the byte at `offset` in an object. */
flag_set cudagen_flags_at(const object_kind *kind, size_t offset);

/* Clears what the kinds know of the current walk. */
void cudagen_forget_walk(kind_table *table);

#endif
