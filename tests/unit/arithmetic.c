/* Lets the compiler, as C or as C++, judge the IDL's arithmetic on the cases from write-sums. */
#include "sums_cudagen.h"

#include <stdbool.h>
#include <stdio.h>

/* The cases are what these warn of. */
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wextra"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"

enum { N_VALUES = 5, LONGEST = 64 };

static char bytes[2][2 * LONGEST];
static int failures, judged;

/* Signed numbers stay small, since C does not say what their overflow is. So do enums. */
static int64_t sample(int which, bool is_unsigned, bool is_enum)
{
    static const int64_t small_ones[N_VALUES] = {0, 2, 7, -1, -3};
    return is_enum ? which : is_unsigned && which == 4 ? INT64_C(0xfffffffe) : small_ones[which];
}

#define SET(field, which)                                                                          \
    field = (__typeof__(field))sample(                                                             \
        which, sizeof field >= 4 && !IS_ENUM(field) && (__typeof__(field))-1 > 0, IS_ENUM(field))
#define IS_ENUM(field) (strncmp(name, "colour", 6) == 0 && (void *)&field == (void *)&host.a)

static size_t bytes_copied(const void *device, const char *host)
{
    size_t count = 0;
    while (cudagen_device_pointer(device, host + count + 1) != NULL)
        count++;
    return count;
}

static void judge(const char *name, const char *text, int64_t a, int64_t b, int64_t expected,
                  bool may_refuse, cudagen_status status, const void *device, bool counts)
{
    const bool is_right = status == CUDAGEN_OK
                              ? bytes_copied(device, bytes[0]) == 1 &&
                                    (!counts || bytes_copied(device, bytes[1]) == (size_t)expected)
                              : may_refuse && status == CUDAGEN_ERROR_HOST_DATA;
    judged += status == CUDAGEN_OK;
    if (!is_right && failures++ < 40)
        printf("%s: %s is not %lld for %lld and %lld: %s\n", name, text, (long long)expected,
               (long long)a, (long long)b, status != CUDAGEN_OK ? cudagen_last_error() : "wrong");
}

/* Subtracting a negative number may overflow, and a 64-bit one with its top bit set may too. */
#define BEGIN(T)                                                                                   \
    for (int i = 0; i < N_VALUES * N_VALUES; i++) {                                                \
        const char *const name = #T;                                                               \
        cudagen_status (*const send)(T **, const T *, size_t) = T##_to_device;                     \
        T host, blank, *device;                                                                    \
        memset(&host, 0, sizeof host);                                                             \
        SET(host.a, i / N_VALUES);                                                                 \
        SET(host.b, i % N_VALUES);                                                                 \
        blank = host;                                                                              \
        __typeof__(host.a) a = host.a;                                                             \
        __typeof__(host.b) b = host.b;                                                             \
        const bool is_wide = sizeof(a + b) == 8 && (__typeof__(a + b))-1 > 0;                      \
        const bool is_huge = (int64_t)b < 0 || (is_wide && (int64_t)a < 0);

#define CASE(number, e, is_always)                                                                 \
    {                                                                                              \
        host = blank;                                                                              \
        host.which = number;                                                                       \
        host.expected = (int64_t)(e);                                                              \
        const bool counts = host.expected >= 0 && host.expected <= LONGEST;                        \
        const bool divides = strpbrk(#e, "/%") != NULL || strstr(#e, ">>") != NULL;                \
        host.same##number = bytes[0];                                                              \
        host.count##number = counts ? bytes[1] : NULL;                                             \
        const cudagen_status status = send(&device, &host, 1);                                     \
        judge(name, #e, (int64_t)a, (int64_t)b, host.expected,                                     \
              !is_always || is_huge || (is_wide && divides), status, device, counts);              \
        cudagen_free(device);                                                                      \
    }

#define END }

/* The compiler is the judge, and it defines a left shift of a negative number. */
__attribute__((no_sanitize("shift-base"))) int main(void) /* NOLINT(readability-function-size) */
{
#include "sums_cases.h"
    printf("%d values judged, %d wrong\n", judged, failures);
    return failures > 0 || judged == 0;
}
