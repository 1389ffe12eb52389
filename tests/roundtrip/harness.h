/*
 * A round trip has three parts. SEND makes a copy. The expectations then look at it and, playing
 * the kernel, change it. COME_BACK fetches it and checks what each expectation foresaw.
 *
 * The macros use the test's variables `host` and `device`, and take a path such as `rows[2]`. Host
 * blocks have exact sizes, so AddressSanitizer notices an extent that is too long; an expectation
 * notices one that is too short.
 */
#ifndef HARNESS_H
#define HARNESS_H

#include <cudagen.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <cmocka.h>

#define UNUSED_STATE void **state __attribute__((unused))
#define ROUND_TRIP(test) cmocka_unit_test_teardown(test, end_round_trip)

/* Blocks that last until the test ends. No byte of a new block is zero. */
void *new_block(size_t bytes);
void *copy_of(const void *data, size_t bytes);
char *new_string(const char *text);
int end_round_trip(void **state);

/* An address that must not be read. */
void *junk(void);

/* The pointer is neither NULL nor the host's junk, and leads to nothing in the copy. */
#define EXPECT_STAND_IN(pointer)                                                                   \
    assert_true((pointer) != NULL && (pointer) != junk() && !cudagen_host_pointer(device, pointer))

#define NEW(pointer, count)                                                                        \
    ((pointer) = (__typeof__(pointer))new_block((size_t)(count) * sizeof *(pointer)))

/* Declares `host`, a T on the heap with the initializers given. */
#define HOST(T, ...) T *host = copy_of(&(T){__VA_ARGS__}, sizeof(T))

#define FIELD_IS(T, field, ...)                                                                    \
    _Static_assert(                                                                                \
        __builtin_types_compatible_p(__typeof__(&((T *)0)->field), __typeof__(__VA_ARGS__) *),     \
        #T "." #field " has the wrong type")

void check_ok(cudagen_status status, const char *file, int line);
#define OK(call) check_ok(call, __FILE__, __LINE__)

/* The arguments are the count and any parameters. */
#define SEND(T, ...)                                                                               \
    __typeof__(*host) *device;                                                                     \
    OK(T##_to_device(&device, host, __VA_ARGS__))

#define COME_BACK(T)                                                                               \
    do {                                                                                           \
        OK(T##_from_device(host, device));                                                         \
        OK(cudagen_free(device));                                                                  \
        check_expectations();                                                                      \
    } while (0)

/* Sending one `host` fails for the reason given. */
#define REFUSED(T, message)                                                                        \
    do {                                                                                           \
        __typeof__(host) refused = host;                                                           \
        assert_int_equal(T##_to_device(&refused, host, 1), CUDAGEN_ERROR_HOST_DATA);               \
        assert_string_equal(cudagen_last_error(), #T "_to_device: " #T "." message);               \
        assert_null(refused);                                                                      \
    } while (0)

/* Bytes that are not sent must be zero on the device; those not returned, untouched on the host. */
enum travel { STAYS = 0, SENT = 1, RETURNED = 2, BOTH_WAYS = SENT | RETURNED };

void expect_travel(enum travel travel, const void *device, const void *host, size_t bytes,
                   const char *file, int line);
void check_expectations(void);

/* How `count` elements at a pointer travel, and how a field's own bytes do. */
#define EXPECT(travel, path, count)                                                                \
    expect_travel(travel, device->path, host->path, (size_t)(count) * sizeof *host->path,          \
                  __FILE__, __LINE__)
#define EXPECT_FIELD(travel, path)                                                                 \
    expect_travel(travel, &device->path, &host->path, sizeof(__typeof__(host->path)), __FILE__,    \
                  __LINE__)

/* The string's characters travel, and its NUL is there. */
#define EXPECT_STRING(travel, path)                                                                \
    do {                                                                                           \
        assert_string_equal(device->path, host->path);                                             \
        assert_non_null(cudagen_host_pointer(device, device->path + strlen(host->path) + 1));      \
        EXPECT(travel, path, strlen(host->path));                                                  \
    } while (0)

/* Each file's group of tests. They return the number that failed. */
int test_attributes(void);
int test_declarations(void);
int test_existing(void);
int test_expressions(void);
int test_extents(void);
int test_padding(void);
int test_parameters(void);
int test_unions(void);

#ifdef __cplusplus
}
#endif

#endif
