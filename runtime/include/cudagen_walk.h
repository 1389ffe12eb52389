/*
 * What generated code calls; not for users.
 *
 * Generated code gives each type a descriptor and a walker. The descriptor says what the type's own
 * bytes are. The walker tells the runtime what else each object leads to; it never recurses and
 * never writes.
 *
 * The same walker runs over the host's objects and over an image fetched from the device, whose
 * pointers cannot be dereferenced. So a walker reads through a pointer only with cudagen_read, and
 * turns an address into a pointer value only with cudagen_pointer_to.
 *
 * A "slot" is the address of a pointer, aligned or not. A call that meets bad data does not return:
 * it leaves the walker by longjmp, so walkers hold nothing that needs cleaning up.
 */
#ifndef CUDAGEN_WALK_H
#define CUDAGEN_WALK_H

#include "cudagen.h"

#include <stdint.h>
#include <string.h>

/* Generated code carries one number, which must lie in this range. */
#define CUDAGEN_OLDEST_INTERFACE 2
#define CUDAGEN_NEWEST_INTERFACE 2

#ifdef __cplusplus
#define CUDAGEN_ALIGNOF(T) alignof(T)
extern "C" {
#else
#define CUDAGEN_ALIGNOF(T) _Alignof(T)
#endif

#pragma GCC visibility push(default)

/* Walkers are the inner loop of a transfer, and are often compiled without optimization. */
#if defined(__OPTIMIZE__) || defined(__clang__) || defined(__NVCOMPILER) || defined(__CUDACC__)
#define CUDAGEN_WALKER void
#else
#define CUDAGEN_WALKER __attribute__((optimize("O2"))) void
#endif
#define CUDAGEN_INLINE inline __attribute__((always_inline))

/* Descriptors */

/* A field's own attribute. The runtime combines it with those of the fields that led there. */
typedef enum cudagen_direction { CUDAGEN_INHERIT, CUDAGEN_IN, CUDAGEN_OUT } cudagen_direction;

typedef enum cudagen_role {
    /* Bits that travel as they are. */
    CUDAGEN_DATA,
    /* Room alone: @host, or a @scratch pointer. */
    CUDAGEN_ROOM,
    /* Left to the descriptor that the walker passes on for these bytes. */
    CUDAGEN_EMBEDDED,
    /* One pointer or an inline array of them. */
    CUDAGEN_POINTERS,
    /* Bytes that a walker reads as numbers. Adds nothing to padding; has no direction. */
    CUDAGEN_COUNT,
    /* Bytes of a union that a @host member covers. Other members may give them a role too. */
    CUDAGEN_SHARED_WITH_HOST,
    /* One `element`, whose spans count as the owner's. The owner's walker does its work too. */
    CUDAGEN_INLINED
} cudagen_role;

struct cudagen_layout;

typedef struct cudagen_span {
    size_t offset, size;
    cudagen_role role;
    cudagen_direction direction;
    /* If the bytes are one or more structs, their type. Its padding is no part of the span. */
    const struct cudagen_type *element;
    /* For bit-fields: whether any is nonzero in `object`. Only their bytes are part of the span. */
    int (*probe)(const void *object);
} cudagen_span;

#define CUDAGEN_SPAN(offset, size, role)                                                           \
    {                                                                                              \
        offset, size, role, CUDAGEN_INHERIT, NULL, NULL                                            \
    }

/* Members of the type that follows, whose name may have commas in it. */
#define CUDAGEN_MEMBER(member, role, ...)                                                          \
    CUDAGEN_SPAN(__builtin_offsetof(__VA_ARGS__, member),                                          \
                 sizeof(__typeof__(((__VA_ARGS__ *)0)->member)), role)
#define CUDAGEN_FIELD(member, ...) CUDAGEN_MEMBER(member, CUDAGEN_DATA, __VA_ARGS__)
#define CUDAGEN_POINTER(member, ...) CUDAGEN_MEMBER(member, CUDAGEN_POINTERS, __VA_ARGS__)
#define CUDAGEN_COUNTS(member, ...) CUDAGEN_MEMBER(member, CUDAGEN_COUNT, __VA_ARGS__)

/* A probe is shown bits that an enum may have no value for. */
#define CUDAGEN_PROBE __attribute__((no_sanitize("enum", "vptr")))

/* The part of a walk's state that the inline functions below need. */
typedef struct cudagen_walk {
    const char *field;
    cudagen_direction direction;
    /* While an image is walked: where it lies, and where on the device. Otherwise all zero. */
    uintptr_t image, image_size, device;
    /* Whether even a pointer that leads into its own object must be followed, as for columns. */
    int lists_arrays;
} cudagen_walk;

typedef void cudagen_walker(cudagen_walk *walk, const void *objects, size_t count,
                            const void *arguments);

enum {
    CUDAGEN_HAS_FLEXIBLE_MEMBER = 1,
    /* The type's own walker handles a pointer that may lead to no elements: its count is not a
     * nonzero literal, it is a cursor, or it lies under @used. */
    CUDAGEN_HAS_COUNTED_POINTER = 2,
    /* `... @host`: bytes in no span are CUDAGEN_ROOM. */
    CUDAGEN_HAS_UNLISTED_FIELDS = 4,
    /* No struct, but an element of a field's table or array, with extents from the field's owner.
     */
    CUDAGEN_IS_PART_OF_FIELD = 8,
    /* An extent reads a global, so the same bytes may reach other memory at another time. */
    CUDAGEN_READS_GLOBAL = 1024,
    /* The walker reads nothing of its objects but whether each pointer is NULL. */
    CUDAGEN_HAS_FIXED_LINKS = 2048
};

/*
 * A struct, a scalar, an array of either, or the element of a pointer table. A type is known by its
 * descriptor's address, so descriptors are static.
 */
typedef struct cudagen_type {
    const char *name;
    /* With a flexible array member, `size` is that member's offset. */
    size_t size, alignment;
    /* A byte has the roles of all its spans. One in none is padding, which is never read or written
     * on the host, and is sent as zero. But a type without any span is CUDAGEN_DATA throughout. */
    const cudagen_span *spans;
    size_t n_spans;
    /* NULL if the type leads nowhere. */
    cudagen_walker *walker;
    /* The walker's arguments, which the runtime copies and compares as bytes. */
    size_t arguments_size;
    /* A set of the traits above. */
    unsigned traits;
    /* For a struct, how the file that holds this descriptor lays it out. Otherwise NULL. */
    struct cudagen_layout *(*layout)(void);
} cudagen_type;

/* The descriptor of a type that is plain bits throughout. */
#define CUDAGEN_PLAIN(T)                                                                           \
    {                                                                                              \
        "data", sizeof(T), CUDAGEN_ALIGNOF(T), NULL, 0, NULL, 0, 0, NULL                           \
    }

/* How an array ends. */
typedef struct cudagen_terminator {
    /* The element's size, the size of `find`'s arguments, and as spans CUDAGEN_EMBEDDED for the
     * whole element, then CUDAGEN_COUNT for each part that `find` reads. It has no walker. */
    cudagen_type reads;
    /* The index of the first of `limit` elements that ends the array, or `limit`. */
    size_t (*find)(cudagen_walk *walk, const void *elements, size_t limit, const void *arguments);
} cudagen_terminator;

/* Ends an array of any one-byte type at its NUL. */
extern const cudagen_terminator cudagen_string;

/* Transfers. `result` is the address of the caller's pointer. */

cudagen_status cudagen_to_device(const cudagen_type *type, void *result, const void *host,
                                 size_t count, const void *arguments,
                                 const cudagen_options *options);
cudagen_status cudagen_from_device(const cudagen_type *type, void *host, const void *device,
                                   const cudagen_options *options);
cudagen_status cudagen_update_device(const cudagen_type *type, void *device, const void *host,
                                     const cudagen_options *options);
cudagen_status cudagen_resend(const cudagen_type *type, void *result, const void *host,
                              const cudagen_options *options);
cudagen_status cudagen_clone_from_device(const cudagen_type *type, void *result, const void *device,
                                         const cudagen_options *options);
cudagen_status cudagen_device_view(const cudagen_type *type, void *view, const void *device,
                                   const cudagen_options *options);

/* Walking. Every pointer that a descriptor or cudagen_activate declares must pass through
 * cudagen_present, cudagen_follow_each or cudagen_cursor. */

/* Names the field, as "type.field", that the following calls are about. */
static CUDAGEN_INLINE void cudagen_enter(cudagen_walk *walk, const char *field,
                                         cudagen_direction direction)
{
    walk->field = field;
    walk->direction = direction;
}

/* Whether to evaluate the pointer's extents and follow it. */
static CUDAGEN_INLINE int cudagen_present(cudagen_walk *walk, const void *slot)
{
    uintptr_t pointer;
    memcpy(&pointer, slot, sizeof pointer);
    (void)walk;
    return pointer != 0;
}

/* The pointer leads to elements [first, first + count). */
void cudagen_follow(cudagen_walk *walk, const void *slot, int64_t first, int64_t count,
                    const cudagen_type *element, const void *arguments);

/* The same under @used. */
void cudagen_follow_used(cudagen_walk *walk, const void *slot, int64_t first, int64_t capacity,
                         int64_t used, const cudagen_type *element, const void *arguments);

/* The pointer leads to elements up to and including the one that `end` finds. */
void cudagen_follow_until(cudagen_walk *walk, const void *slot, const cudagen_terminator *end,
                          const void *end_arguments, const cudagen_type *element,
                          const void *arguments);

/* Each of `count` adjacent pointers is NULL or leads to one element. Needs no cudagen_present. */
void cudagen_follow_each(cudagen_walk *walk, const void *slots, size_t count,
                         const cudagen_type *element, const void *arguments);

/* The pointer leads to a member that lies `offset` bytes into one element. */
void cudagen_follow_enclosing(cudagen_walk *walk, const void *slot, size_t offset,
                              const cudagen_type *element, const void *arguments);

/* The pointer's count is the constant 0, or its @if does not hold. Needs no cudagen_present. */
void cudagen_cursor(cudagen_walk *walk, const void *slot);

/* The object holds `count` elements at `member`: a struct that is not plain, or a flexible array.
 */
void cudagen_embed(cudagen_walk *walk, const void *member, int64_t count,
                   const cudagen_type *element, const void *arguments);

/* The same under @used, or with a capacity of 1 under @if outside a union. */
void cudagen_embed_used(cudagen_walk *walk, const void *member, int64_t capacity, int64_t used,
                        const cudagen_type *element, const void *arguments);

/* The @if of a pointer in a union holds. The walker then follows it as any other. */
void cudagen_activate(cudagen_walk *walk, const void *slot);

/* The pointer gets a block of `count` zeroed elements on the device. */
void cudagen_scratch(cudagen_walk *walk, const void *slot, int64_t count,
                     const cudagen_type *element);

/* A kernel must not change the pointer. The walker still follows it as any other. */
void cudagen_fix(cudagen_walk *walk, const void *slot);

/* The same, for one that leads nowhere and is NULL on the device. It is not followed. */
void cudagen_fix_expired(cudagen_walk *walk, const void *slot);

/* The walker reads these bytes of its object as a count, though at other times they are data. */
void cudagen_keep_count(cudagen_walk *walk, const void *member, size_t size);

/* Ends the walk with an error about the current field. */
__attribute__((noreturn)) void cudagen_reject(cudagen_walk *walk, const char *complaint);

/* Expressions */

/* Returns `pointer[index]`'s address, for a pointer that a global holds. It leads into no copy. */
const void *cudagen_read_global(cudagen_walk *walk, const void *pointer, int64_t index,
                                size_t stride);

/*
 * Returns `pointer[index]`'s address, for elements of `stride` bytes. The caller may read the
 * `size` bytes at `offset` in it, and no others.
 */
const void *cudagen_read(cudagen_walk *walk, const void *pointer, int64_t index, size_t stride,
                         size_t offset, size_t size);

/* The same for a bit-field, whose bytes are at `within` in a `holder`, less its padding. */
const void *cudagen_read_bit_field(cudagen_walk *walk, const void *pointer, int64_t index,
                                   size_t stride, size_t offset, size_t size,
                                   const cudagen_type *holder, size_t within);

/* The value that a pointer to `address`, in an object being walked, would hold. */
static inline const void *cudagen_pointer_to(const cudagen_walk *walk, const void *address)
{
    const uintptr_t offset = (uintptr_t)address - walk->image;
    return offset < walk->image_size ? (const void *)(walk->device + offset) : address;
}

/* `end - begin`, for elements of `stride` bytes. Two NULLs give 0; one is an error. */
int64_t cudagen_difference(cudagen_walk *walk, const void *end, const void *begin, size_t stride);

/* `index`, which must lie in an inline array of `length`. */
size_t cudagen_index(cudagen_walk *walk, int64_t index, size_t length);

/* `count`, which must not be negative: for the factors of a row-major block. */
int64_t cudagen_factor(cudagen_walk *walk, int64_t count);

/* `value`, which must fit. */
int64_t cudagen_signed(cudagen_walk *walk, uint64_t value);

/* `value`, which must lie in the range of the type that C would give it. */
int64_t cudagen_fit(cudagen_walk *walk, int64_t value, int64_t least, int64_t largest);

/* C's operators, where an overflow, a division by zero or a bad shift is an error. */
int64_t cudagen_add(cudagen_walk *walk, int64_t left, int64_t right);
int64_t cudagen_subtract(cudagen_walk *walk, int64_t left, int64_t right);
int64_t cudagen_multiply(cudagen_walk *walk, int64_t left, int64_t right);
int64_t cudagen_divide(cudagen_walk *walk, int64_t left, int64_t right);
int64_t cudagen_remainder(cudagen_walk *walk, int64_t left, int64_t right);
int64_t cudagen_shift_left(cudagen_walk *walk, int64_t left, int64_t right);
int64_t cudagen_shift_right(cudagen_walk *walk, int64_t left, int64_t right);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
