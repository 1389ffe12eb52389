/* Numbers, characters, and the few names that stand for a value without being declared. */
#include "values/values.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool is_literal_name(const char *name)
{
    return is_among(name, " NULL nullptr true false ");
}

static const expression *lower_character(lowering *l, ast_name written)
{
    static const char escapes[] = "abfnrtv\\'\"?", meanings[] = "\a\b\f\n\r\t\v\\'\"?";
    const char *at = written.text + 1;
    const char *escape = at[0] == '\\' ? strchr(escapes, at[1]) : NULL;
    long value = (unsigned char)*at++;
    if (escape != NULL) {
        value = (unsigned char)meanings[escape - escapes];
        at++;
    } else if (value == '\\') {
        const bool is_hex = *at == 'x';
        const size_t digits = strspn(at += is_hex, is_hex ? "0123456789abcdefABCDEF" : "01234567");
        value = digits > 0 ? strtol(at, NULL, is_hex ? 16 : 8) : -1;
        at += digits;
    }
    if (equal(at, "'") && value >= 0 && value < 0x80)
        return new_integer(l, value);
    report(l->log, written.place, "this is not one ASCII character");
    advise(l->log, "write its value as a number");
    return NULL;
}

/* The first type that holds the value. A decimal number is unsigned only if it says so. */
static unsigned rank_of_literal(uint64_t value, bool is_decimal, const char *suffix)
{
    const bool is_unsigned = strpbrk(suffix, "uU") != NULL, is_long = strpbrk(suffix, "lL") != NULL;
    if (!is_long && !is_unsigned && value <= INT32_MAX)
        return RANK_INT;
    if (!is_long && (is_unsigned || !is_decimal) && value <= UINT32_MAX)
        return RANK_UNSIGNED;
    return is_unsigned || value > INT64_MAX ? RANK_UNSIGNED_LONG : RANK_LONG;
}

static const expression *lower_number(lowering *l, ast_name written)
{
    const char *text = written.text;
    const bool is_binary = strncasecmp(text, "0b", 2) == 0 && (text[2] == '0' || text[2] == '1');
    char *suffix;
    errno = 0;
    const uint64_t value = strtoull(text + (is_binary ? 2 : 0), &suffix, is_binary ? 2 : 0);
    if (strlen(suffix) <= 3 && strspn(suffix, "uUlL") == strlen(suffix)) {
        if (errno == ERANGE) {
            report(l->log, written.place, "this number does not fit in 64 bits");
            return NULL;
        }
        /* `1ull << 63` must not count as an overflow. */
        const bool is_mask_bit = value == 1 && strpbrk(suffix, "uU") && strpbrk(suffix, "lL");
        return NEW(l->memory, expression, EXPRESSION_INTEGER,
                   value > INT64_MAX || is_mask_bit ? VALUE_UNSIGNED : VALUE_SIGNED,
                   .is_constant = true, .integer = (int64_t)value,
                   .c_type.rank = rank_of_literal(value, text[0] != '0', suffix));
    }

    double floating = strtod(text, &suffix);
    const bool is_float = strcasecmp(suffix, "f") == 0;
    if (is_float)
        floating = strtof(text, NULL);
    if (strpbrk(text, ".eEpP") && isfinite(floating) && (!*suffix || is_among(suffix, " f F l L ")))
        return NEW(l->memory, expression, EXPRESSION_FLOATING, VALUE_FLOATING, .floating = floating,
                   .c_type.rank = is_float ? RANK_FLOAT : RANK_DOUBLE);
    report(l->log, written.place, "'%s' is not a number", text);
    if (strstr(text, "..") != NULL)
        advise(l->log, "an extent is written [count] or [first:count]");
    return NULL;
}

const expression *lower_literal(lowering *l, ast_name written)
{
    if (is_among(written.text, " NULL nullptr "))
        return NEW(l->memory, expression, .kind = EXPRESSION_NULL, .value = VALUE_POINTER);
    if (is_literal_name(written.text))
        return new_integer(l, equal(written.text, "true"));
    return written.text[0] == '\'' ? lower_character(l, written) : lower_number(l, written);
}
