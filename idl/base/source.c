/* Reads a file into text with plain line ends, and finds the lines and the text of places in it. */
#include "base/source.h"

#include "base/bounds.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

static const size_t max_file_size = (size_t)MAX_FILE_MIB << 20;

static bool is_utf16(const char *bytes, size_t size)
{
    if (size < 2)
        return false;
    if (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0)
        return true;
    return size >= 4 && (bytes[0] == 0) != (bytes[1] == 0) && (bytes[0] == 0) == (bytes[2] == 0) &&
           (bytes[1] == 0) == (bytes[3] == 0);
}

static const char *find_problem(arena *memory, const char *bytes, size_t size)
{
    if (size > max_file_size)
        return format(memory, "it is larger than the limit of %d MiB", MAX_FILE_MIB);
    if (is_utf16(bytes, size))
        return "it is saved as UTF-16; save it as UTF-8";
    if (memchr(bytes, 0, size) != NULL)
        return "it holds NUL bytes, so it is not a text file";
    return NULL;
}

const source *source_from_bytes(arena *memory, const char *path, const char *bytes, size_t size,
                                const char **problem)
{
    *problem = find_problem(memory, bytes, size);
    if (*problem != NULL)
        return NULL;

    char *text = arena_allocate(memory, size + 1);
    size_t length = 0;
    const bool has_mark = size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0;
    for (size_t i = has_mark ? 3 : 0; i < size; i++) {
        if (bytes[i] != '\r')
            text[length++] = bytes[i];
        else if (i + 1 == size || bytes[i + 1] != '\n')
            text[length++] = '\n';
    }
    return NEW(memory, source, path, text, length);
}

const source *source_read(arena *memory, const char *path, const char **problem)
{
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        *problem = strerror(errno);
        return NULL;
    }

    /* A pipe has no size to ask for, and may have no end. */
    size_t size = 0, capacity = 4096;
    char *bytes = arena_allocate(memory, capacity);
    while ((size += fread(bytes + size, 1, capacity - size, file)) == capacity &&
           size <= max_file_size) {
        bytes = arena_make_room(memory, bytes, capacity, 1);
        capacity *= 2;
    }
    *problem = ferror(file) ? strerror(errno) : NULL;
    fclose(file);
    return *problem == NULL ? source_from_bytes(memory, path, bytes, size, problem) : NULL;
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

const char *path_folder(arena *memory, const char *path)
{
    return substring(memory, path, (size_t)(base_name(path) - path));
}

const char *path_stem(arena *memory, const char *path)
{
    const char *name = base_name(path), *dot = strrchr(name, '.');
    return dot != NULL && dot > name ? substring(memory, name, (size_t)(dot - name)) : name;
}

span span_between(span first, span last)
{
    return (span){first.file, first.begin, last.end};
}

span span_before(span place)
{
    return (span){place.file, place.begin, place.begin};
}

span span_after(span place)
{
    return (span){place.file, place.end, place.end};
}

const char *span_text(arena *memory, span place)
{
    char *text = printable(memory, place.file->text + place.begin, place.end - place.begin);
    char *end = text;
    for (const char *at = text; *at != '\0'; at++) {
        if (!isspace((unsigned char)*at))
            *end++ = *at;
        else if (!isspace((unsigned char)at[1]))
            *end++ = ' ';
    }
    *end = '\0';
    return text;
}

size_t line_begin(const source *file, size_t offset)
{
    const char *newline = memrchr(file->text, '\n', offset);
    return newline != NULL ? (size_t)(newline + 1 - file->text) : 0;
}

size_t line_end(const source *file, size_t offset)
{
    return (size_t)(strchrnul(file->text + offset, '\n') - file->text);
}

size_t line_number(span place)
{
    size_t line = 1;
    for (size_t i = 0; i < place.begin; i++)
        line += place.file->text[i] == '\n';
    return line;
}
