/* Formats, joins and compares strings, and makes what users wrote safe to print. */
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

char *format_list(arena *memory, const char *pattern, va_list arguments)
{
    obstack_vprintf(arena_storage(memory), pattern, arguments);
    return arena_finish_text(memory);
}

char *format(arena *memory, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text = format_list(memory, pattern, arguments);
    va_end(arguments);
    return text;
}

char *substring(arena *memory, const char *text, size_t length)
{
    arena_add_text(memory, text, length);
    return arena_finish_text(memory);
}

char *join(arena *memory, strings parts, const char *separator)
{
    const size_t separator_length = strlen(separator);
    for (size_t i = 0; i < parts.count; i++) {
        arena_add_text(memory, separator, i > 0 ? separator_length : 0);
        arena_add_text(memory, parts.items[i], strlen(parts.items[i]));
    }
    return arena_finish_text(memory);
}

void add_text(arena *memory, strings *list, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    APPEND(memory, *list, format_list(memory, pattern, arguments));
    va_end(arguments);
}

void add_once(arena *memory, strings *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (equal(list->items[i], text))
            return;
    APPEND(memory, *list, text);
}

bool equal(const char *left, const char *right)
{
    return strcmp(left, right) == 0;
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool is_among(const char *word, const char *words)
{
    char spaced[32] = " ";
    const size_t length = strlen(word);
    if (length + sizeof "  " > sizeof spaced)
        return false;
    *(char *)mempcpy(spaced + 1, word, length) = ' ';
    return strchr(word, ' ') == NULL && strstr(words, spaced) != NULL;
}

char *as_identifier(arena *memory, const char *text)
{
    char *name = arena_allocate(memory, strlen(text) + 1), *end = name;
    for (bool in_gap = false; *text != '\0'; text++) {
        const bool belongs = isalnum((unsigned char)*text) || *text == '_';
        if (belongs && in_gap && end > name)
            *end++ = '_';
        if (belongs)
            *end++ = *text;
        in_gap = !belongs;
    }
    return name;
}

size_t decode_character(const char *text, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *character = bytes[0];
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4)
        return 1;

    const size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    uint32_t decoded = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 1;
        decoded = decoded << 6 | (bytes[i] & 0x3FU);
    }
    if (decoded < smallest[length] || decoded > 0x10FFFF || (decoded >> 11) == (0xD800 >> 11))
        return 1;
    *character = decoded;
    return length;
}

static bool is_command(uint32_t character)
{
    const bool is_control = character < ' ' || (character >= 0x7F && character < 0xA0);
    const bool turns_text = (character >= 0x202A && character <= 0x202E) ||
                            (character >= 0x2066 && character <= 0x2069);
    return (is_control && character != '\t' && character != '\n') || turns_text;
}

char *printable(arena *memory, const char *text, size_t length)
{
    char *result = arena_allocate(memory, 2 * length + 4), *end = result;
    for (size_t at = 0, size; at < length; at += size) {
        uint32_t character;
        size = decode_character(text + at, &character);
        if (is_command(character)) {
            *end++ = '?';
        } else if (size == 1 && character >= 0x80) {
            *end++ = (char)(0xC0 | character >> 6);
            *end++ = (char)(0x80 | (character & 0x3F));
        } else {
            end = mempcpy(end, text + at, size);
        }
    }
    return result;
}

static bool same_letter(char left, char right)
{
    return tolower((unsigned char)left) == tolower((unsigned char)right);
}

/* The limits are small, so trying each edit at the first difference beats filling a table. */
size_t edit_distance(const char *left, const char *right, size_t limit)
{
    while (*left != '\0' && same_letter(*left, *right))
        left++, right++;
    if (*left == '\0' || *right == '\0')
        return strlen(left) + strlen(right);
    if (limit == 0)
        return 1;

    const size_t replaced = edit_distance(left + 1, right + 1, limit - 1);
    const size_t dropped = edit_distance(left + 1, right, limit - 1);
    const size_t added = edit_distance(left, right + 1, limit - 1);
    size_t swapped = replaced;
    if (same_letter(left[0], right[1]) && same_letter(left[1], right[0]))
        swapped = edit_distance(left + 2, right + 2, limit - 1);
    return 1 + MIN(MIN(replaced, swapped), MIN(dropped, added));
}
