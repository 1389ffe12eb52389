/* Strings in an arena. */
#ifndef IDL_TEXT_H
#define IDL_TEXT_H

#include "base/arena.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#define PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

typedef LIST(const char *) strings;

char *format(arena *memory, const char *pattern, ...) PRINTF(2, 3);
char *format_list(arena *memory, const char *pattern, va_list arguments) PRINTF(2, 0);
char *substring(arena *memory, const char *text, size_t length);
char *join(arena *memory, strings parts, const char *separator);

/* Appends a formatted string to `list`. */
void add_text(arena *memory, strings *list, const char *pattern, ...) PRINTF(3, 4);

/* Appends `text` unless `list` has it. */
void add_once(arena *memory, strings *list, const char *text);

bool equal(const char *left, const char *right);
bool starts_with(const char *text, const char *prefix);

/* Whether `word` is one of `words`, which are short and have a space before and after each. */
bool is_among(const char *word, const char *words);

/* `text` with an underscore for each run of what cannot be in a C name. */
char *as_identifier(arena *memory, const char *text);

/* Reads one character and returns its length. A byte that is not UTF-8 is taken for Latin-1. */
size_t decode_character(const char *text, uint32_t *character);

/* `length` bytes as UTF-8, with a question mark for what would command a terminal or an editor. */
char *printable(arena *memory, const char *text, size_t length);

/* Edits from one name to the other, ignoring case; any number above `limit` stands for more. */
size_t edit_distance(const char *left, const char *right, size_t limit);

#endif
