/* Keeps the first error at each place, and prints each with its line, a marker and its fix. */
#include "base/diagnostics.h"

#include "base/bounds.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* How much of a long line is shown on each side of the place, and how much of a long correction. */
enum { CONTEXT_BYTES = 100, CORRECTED_LINES = 12 };

typedef struct palette {
    const char *bold, *error, *fix, *plain;
} palette;

static bool is_repeat(const diagnostic *earlier, const diagnostic *error)
{
    if (earlier->place.file == NULL || error->place.file == NULL)
        return equal(earlier->message, error->message);
    return earlier->place.begin == error->place.begin &&
           equal(earlier->place.file->path, error->place.file->path);
}

static PRINTF(3, 0) void add_error(diagnostics *log, span place, const char *pattern,
                                   va_list arguments)
{
    log->count++;
    log->dropped_latest = true;
    if (log->is_full)
        return;
    const diagnostic error = {place, .message = format_list(log->memory, pattern, arguments)};
    for (size_t i = 0; i < log->errors.count; i++)
        if (is_repeat(&log->errors.items[i], &error))
            return;
    log->is_full = log->errors.count == MAX_ERRORS;
    log->dropped_latest = log->is_full;
    if (!log->is_full)
        APPEND(log->memory, log->errors, error);
}

void report(diagnostics *log, span place, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    add_error(log, place, pattern, arguments);
    va_end(arguments);
}

void report_unplaced(diagnostics *log, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    add_error(log, (span){0}, pattern, arguments);
    va_end(arguments);
}

void advise(diagnostics *log, const char *pattern, ...)
{
    if (log->dropped_latest)
        return;
    va_list arguments;
    va_start(arguments, pattern);
    LAST(log->errors).advice = format_list(log->memory, pattern, arguments);
    va_end(arguments);
}

void correct(diagnostics *log, span replaced, const char *pattern, ...)
{
    if (log->dropped_latest)
        return;
    va_list arguments;
    va_start(arguments, pattern);
    LAST(log->errors).replaced = replaced;
    LAST(log->errors).replacement = format_list(log->memory, pattern, arguments);
    va_end(arguments);
}

static const char *clean(arena *memory, const char *text)
{
    return printable(memory, text, strlen(text));
}

static const char *excerpt(arena *memory, const source *file, size_t begin, size_t end)
{
    return printable(memory, file->text + begin, end - begin);
}

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

static const char *context_before(arena *memory, const source *file, size_t offset)
{
    size_t begin = line_begin(file, offset);
    if (offset - begin <= CONTEXT_BYTES)
        return excerpt(memory, file, begin, offset);
    for (begin = offset - CONTEXT_BYTES; begin < offset && continues_character(file->text[begin]);)
        begin++;
    return format(memory, "...%s", excerpt(memory, file, begin, offset));
}

static const char *context_after(arena *memory, const source *file, size_t offset)
{
    const size_t end = line_end(file, offset);
    if (end - offset <= CONTEXT_BYTES)
        return excerpt(memory, file, offset, end);
    return format(memory, "%s...", excerpt(memory, file, offset, offset + CONTEXT_BYTES));
}

/* One `filler` for each character of `text`. Tabs stay, so that both lines agree on their width. */
static const char *cover(arena *memory, const char *text, char filler)
{
    char *covered = arena_allocate(memory, strlen(text) + 1), *end = covered;
    for (; *text != '\0'; text++)
        if (!continues_character(*text))
            *end++ = (char)(*text == '\t' && filler == ' ' ? '\t' : filler);
    return covered;
}

static void print_place(arena *memory, const diagnostic *error, FILE *stream, const palette *in)
{
    const source *file = error->place.file;
    const size_t begin = error->place.begin, line = line_number(error->place);
    const size_t end = MIN(MIN(error->place.end, line_end(file, begin)), begin + CONTEXT_BYTES);
    size_t column = 1;
    for (size_t at = line_begin(file, begin); at < begin; column++)
        at += decode_character(file->text + at, &(uint32_t){0});
    const char *before = context_before(memory, file, begin);
    const char *underline = cover(memory, excerpt(memory, file, begin, end), '~');

    fprintf(stream, "%s%s:%zu:%zu: %serror:%s %s\n", in->bold, clean(memory, file->path), line,
            column, in->error, in->plain, clean(memory, error->message));
    fprintf(stream, "%5zu | %s%s\n", line, before, context_after(memory, file, begin));
    fprintf(stream, "      | %s%s^%s%s\n", cover(memory, before, ' '), in->error,
            underline + (*underline != '\0'), in->plain);
}

static void print_correction(arena *memory, const diagnostic *error, FILE *stream)
{
    const span place = error->replaced;
    char *rest =
        format(memory, "%s%s%s", context_before(memory, place.file, place.begin),
               clean(memory, error->replacement), context_after(memory, place.file, place.end));
    for (size_t shown = 0; rest != NULL; shown++) {
        const char *line = strsep(&rest, "\n");
        if (shown < CORRECTED_LINES || rest == NULL)
            fprintf(stream, "      |%s%s\n", *line != '\0' ? " " : "", line);
        else if (shown == CORRECTED_LINES)
            fputs("      | ...\n", stream);
    }
}

static int compare_places(const void *left, const void *right)
{
    const span a = ((const diagnostic *)left)->place, b = ((const diagnostic *)right)->place;
    return (a.begin > b.begin) - (a.begin < b.begin);
}

/* Files stay in the order in which they were read. */
static void sort_within_files(diagnostics *log)
{
    diagnostic *errors = log->errors.items;
    for (size_t first = 0, end = 0; first < log->errors.count; first = end) {
        while (end < log->errors.count && errors[end].place.file == errors[first].place.file)
            end++;
        if (errors[first].place.file != NULL)
            qsort(errors + first, end - first, sizeof *errors, compare_places);
    }
}

void diagnostics_print(diagnostics *log, FILE *stream, bool in_colour)
{
    static const palette colour = {"\033[1m", "\033[1;31m", "\033[1;32m", "\033[0m"};
    static const palette no_colour = {"", "", "", ""};
    const palette *in = in_colour ? &colour : &no_colour;

    sort_within_files(log);
    for (size_t i = 0; i < log->errors.count; i++) {
        const diagnostic *error = &log->errors.items[i];
        if (error->place.file != NULL)
            print_place(log->memory, error, stream, in);
        else
            fprintf(stream, "%scudagen: %serror:%s %s\n", in->bold, in->error, in->plain,
                    clean(log->memory, error->message));
        if (error->advice != NULL)
            fprintf(stream, "  %sfix:%s %s\n", in->fix, in->plain,
                    clean(log->memory, error->advice));
        if (error->replacement != NULL)
            print_correction(log->memory, error, stream);
    }
    if (log->is_full)
        fprintf(stream, "cudagen: stopped after %d errors\n", MAX_ERRORS);
}

const char *describe_place(const diagnostics *log, span place, span from)
{
    if (log->is_full)
        return "";
    if (place.file == from.file)
        return format(log->memory, "on line %zu", line_number(place));
    return format(log->memory, "at %s:%zu", place.file->path, line_number(place));
}
