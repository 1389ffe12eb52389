/*
 * A kind is one way of reaching memory: a type, the @in and @out met on the way to it, and its
 * arguments. A mark set keeps one bit for each object of a kind, and the kind's patterns say what
 * that bit means for each of the object's bytes. Kinds are made on demand, in a table that lasts as
 * long as the copy.
 */
#ifndef CUDAGEN_MARKS_KINDS_H
#define CUDAGEN_MARKS_KINDS_H

#include "base/arena.h"
#include "base/bits.h"
#include "base/spin.h"
#include "cudagen_walk.h"
#include "marks/code_words.h"
#include "marks/element_test.h"

/* What can be true of a byte. A byte that is reached in several ways gets the union. */
typedef enum byte_flag {
    /* Has a place in the image: HELD, or between a [first:count] pointer and its elements. */
    FLAG_ROOM,
    /* Part of an object. */
    FLAG_HELD,
    /* HELD, and not padding. */
    FLAG_FIELD,
    /* Capacity beyond a @used count. */
    FLAG_SPARE,
    /* Goes to the device. */
    FLAG_SEND,
    /* Returns to the host. */
    FLAG_BACK,
    /* BACK, or SPARE that would be BACK if it were used. */
    FLAG_RETURNABLE,
    /* Decides what is reached: a pointer, a count, a tag or a terminator. */
    FLAG_SHAPE,
    /* SHAPE, where the whole value matters. In a string, only whether a byte is zero does. */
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
    /* A pointer that a kernel must not change, as that of a std::shared_ptr. */
    FLAG_FIXED,
    /* An IDLE pointer that is NULL on the device, as that of an expired std::weak_ptr. */
    FLAG_EXPIRED,
    N_FLAGS
} byte_flag;

typedef unsigned flag_set;

#define FLAG(name) (1u << FLAG_##name)
#define PADDING_FLAGS (FLAG(ROOM) | FLAG(HELD))
#define OBJECT_FLAGS (PADDING_FLAGS | FLAG(FIELD))
#define SHAPE_FLAGS (OBJECT_FLAGS | FLAG(SEND) | FLAG(SHAPE))
#define TEXT_FLAGS (SHAPE_FLAGS | FLAG(TEXT))
#define COUNT_FLAGS (SHAPE_FLAGS | FLAG(EXACT))
#define START_FLAGS (FLAG(POINTER) | FLAG(IDLE) | FLAG(FIXED) | FLAG(EXPIRED))

/* What the @in and @out on the way to an object have ruled out: NOT_SENT, NOT_RETURNED or both. */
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

/* A range of an object's bytes, and their flags. Where segments overlap, their flags add up. */
typedef struct segment {
    size_t begin, end;
    flag_set flags;
    /* Set only for an array of padded structs that is larger than a page: their outline. Their
     * padding does not get the flags. */
    const struct outline *elements;
} segment;

typedef struct kind_key {
    /* NULL for plain data or bare pointers, whose bytes all get `flags`, apart from any padding. */
    const cudagen_type *type;
    /* Which bytes are not padding. NULL if the objects are plain data without any. */
    const struct outline *shape;
    flag_set flags;
    direction_mask directions;
    /* One bit of the mark set stands for a grain, which is 1 << grain bytes. */
    unsigned grain;
    /*
     * Not 0 only for an anchor: a mark where over-aligned objects start, which need this alignment.
     */
    size_t anchor_alignment;
} kind_key;

typedef struct object_kind {
    kind_key key;
    size_t id, size;
    /* Rounds an address down to the first that its word of the mark set stands for. */
    uintptr_t word_mask;
    /* The start bits, in one word of a mark set, of an array that begins at the word's bit 0. */
    uint64_t array_bits;
    /* Added to a region's number, this gives the key of the kind's bitmap in a marker's cache. */
    uintptr_t bitmap_tag;
    /* Whether an object is one grain, so that an array is a run of set bits. */
    bool is_solid;
    /* Whether a newly marked object needs more work: it has a walker, or is larger than a page. */
    bool needs_visit;
    /* Whether some field is not sent, so that an update must keep the device's bytes there. */
    bool has_kept_bytes;
    /* Whether some byte returns that is not part of a pointer, count or tag. */
    bool returns_data;
    /* The same for a byte that is sent. */
    bool sends_data;
    /* For each flag, a bit for each byte of an object, or NULL if none is set. */
    const uint64_t *patterns[N_FLAGS];
    /* The flags that some byte of an object has, and flags that every byte has. */
    flag_set pattern_flags, uniform_flags;
    const segment *segments;
    size_t n_segments;

    /* The first few values of a type's arguments get a kind each, called a variant, in a chain. The
     * last variant mixes arguments: it has none of its own, and stands for all other values. */
    const void *arguments;
    bool mixes_arguments;
    _Atomic(struct object_kind *) next_variant;

    /* These five hold for the current walk only. */

    /* The largest array of the kind so far, or NULL. Pointers to its elements need no marks. */
    _Atomic(const element_test *) largest_array;
    /* If the kind is that of a table (an array of pointers, each to one object): those objects'
     * kind. NULL until it is known. */
    _Atomic(struct object_kind *) targets;
    /* Whether such tables are marked without being read. See mark/speculation.h. */
    atomic_bool is_speculated;
    /* Whether a large table leads to objects of the kind. */
    atomic_bool is_listed;
    /* In a walk of an image, a bit for each eight bytes, set once a pointer has led there. May be
     * NULL. */
    _Atomic(uint64_t *) seen;

    /* NULL until asked for. See walk/links.h. */
    _Atomic(const struct link_table *) links;

    struct object_kind *next;
} object_kind;

/* A copy's kinds. They outlive each walk, so the marks of two walks can be compared. */
typedef struct kind_table {
    spin_lock lock;
    arena memory;
    object_kind *buckets[64];
    struct outline *outlines[16];
    size_t count;
    bool has_unaligned_pointers, has_kept_bytes, reads_globals;
    /* Set once a speculation has missed, after which no walk of this copy speculates. */
    bool has_missed;
    /* Set before the first walk of an MPI message, which carries the host's @out data too. */
    bool sends_results;
    /* Set before the first walk for columns: types that get a start bit for each object, even if
     * they are plain data. */
    const cudagen_type *const *numbered_types;
    size_t n_numbered_types;
    /* The flags that some kind gives. */
    flag_set flags_in_use;
    _Atomic(code_word *) code_words;
} kind_table;

/* False for a kind that only reserves room in the image, where the host need have no memory. */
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
 * The kind of objects of `type` that are aligned as `address` is. For a plain type, nonzero `flags`
 * replace those of its data. This and the next three return NULL if memory runs out.
 */
object_kind *cudagen_kind_of(kind_table *table, const cudagen_type *type, direction_mask directions,
                             flag_set flags, uintptr_t address);

/* The kind of a segment's `elements`, which start at `address`. They are never walked. */
object_kind *cudagen_kind_of_elements(kind_table *table, const segment *array, uintptr_t address);

object_kind *cudagen_anchor_kind(kind_table *table, size_t alignment);

/* The variant of `base` that stands for `arguments`. */
object_kind *cudagen_variant_of(kind_table *table, object_kind *base, const void *arguments);

/* The flags of the byte at `offset` in an object. */
flag_set cudagen_flags_at(const object_kind *kind, size_t offset);

/* Clears what the kinds know of the current walk. */
void cudagen_forget_walk(kind_table *table);

#endif
