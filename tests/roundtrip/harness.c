#include "harness.h"

#include <stdlib.h>

typedef struct expectation {
    const void *host, *wanted;
    size_t bytes;
    const char *file;
    int line;
} expectation;

enum { most = 1024 };
static void *blocks[most];
static expectation expectations[most];
static size_t n_blocks, n_expectations;

void *new_block(size_t bytes)
{
    static unsigned serial;
    assert_true(n_blocks < most);
    unsigned char *block = blocks[n_blocks++] = malloc(bytes);
    for (size_t i = 0; i < bytes; i++)
        block[i] = (unsigned char)(2 + serial++ % 251);
    return block;
}

void *copy_of(const void *data, size_t bytes)
{
    return memcpy(new_block(bytes), data, bytes);
}

char *new_string(const char *text)
{
    return copy_of(text, strlen(text) + 1);
}

int end_round_trip(UNUSED_STATE)
{
    while (n_blocks > 0)
        free(blocks[--n_blocks]);
    n_expectations = 0;
    return 0;
}

void *junk(void)
{
    return (void *)0x200000;
}

static void require(int holds, const char *complaint, const char *file, int line)
{
    _assert_true((unsigned)holds, complaint, file, line);
}

void check_ok(cudagen_status status, const char *file, int line)
{
    require(status == CUDAGEN_OK, cudagen_last_error(), file, line);
}

void expect_travel(enum travel travel, const void *device, const void *host, size_t bytes,
                   const char *file, int line)
{
    /* A kernel may write what the struct calls const; the copy is ordinary memory. */
    unsigned char *copy = (unsigned char *)(uintptr_t)device;
    const unsigned char *original = host;
    if (bytes == 0 || copy == NULL) {
        require(0, "there is no copy", file, line);
        return;
    }
    require(copy != original, "a host address is on the device", file, line);
    for (size_t i = 0; i < bytes; i++) {
        if (travel & SENT)
            require(copy[i] == original[i], "a byte was not sent", file, line);
        else
            require(copy[i] == 0, "a byte is not zero on the device", file, line);
        copy[i] = original[i] ^ 1;
    }
    assert_true(n_expectations < most);
    const void *wanted = copy_of(travel & RETURNED ? copy : original, bytes);
    expectations[n_expectations++] = (expectation){host, wanted, bytes, file, line};
}

void check_expectations(void)
{
    for (; n_expectations > 0; n_expectations--) {
        const expectation *last = &expectations[n_expectations - 1];
        _assert_memory_equal(last->host, last->wanted, last->bytes, last->file, last->line);
    }
}
