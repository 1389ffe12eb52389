/* Templates and emitters write each statement on one line. This fits them to a page. */
#include "emit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 100, CONTINUATION = 8 };

/* How much a break at the space `at` is worse than one after a comma; negative if there can be
 * none. */
static int cost_of_break(const char *text, size_t at)
{
    if (text[at] != ' ')
        return -1;
    if (strchr(",;", text[at - 1]) != NULL)
        return 0;
    return strchr("&|<=?", text[at - 1]) != NULL ? 1 : strchr("+-", text[at - 1]) != NULL ? 2 : -1;
}

/* The space at which to break: the last of the least nested within `room`, else the first after. */
static size_t find_break(const char *text, size_t length, size_t room)
{
    size_t best = 0;
    int depth = 0, best_cost = 0;
    bool in_string = false;
    for (size_t at = 1; at < length && (at <= room || best == 0); at++) {
        const char c = text[at - 1];
        in_string ^= c == '"';
        if (in_string)
            continue;
        if (c == '/' && text[at] == '*')
            break;
        depth += (c == '(' || c == '{') - (c == ')' || c == '}');
        /* A very short first line reads worse than a break within parentheses. */
        const int cost = cost_of_break(text, at);
        if (cost >= 0 && (best < room / 4 || 3 * depth + cost <= best_cost)) {
            best = at;
            best_cost = 3 * depth + cost;
        }
    }
    return best;
}

static void write_line(FILE *out, const char *line, size_t length)
{
    const size_t indentation = strspn(line, " ");
    const bool is_code = line[indentation] != '#' && line[indentation] != '*';
    for (size_t column = 0, at; is_code && column + length > COLUMNS;) {
        at = find_break(line, length, column < COLUMNS ? COLUMNS - column : 0);
        if (at == 0)
            break;
        column = indentation + CONTINUATION;
        fprintf(out, "%.*s\n%*s", (int)at, line, (int)column, "");
        line += at + 1;
        length -= at + 1;
    }
    fwrite(line, 1, length, out);
    putc('\n', out);
}

const char *wrap_lines(arena *memory, const char *text)
{
    char *buffer = NULL;
    size_t size = 0;
    FILE *out = or_out_of_memory(open_memstream(&buffer, &size));
    while (*text != '\0') {
        const char *end = strchrnul(text, '\n');
        write_line(out, text, (size_t)(end - text));
        text = end + (*end == '\n');
    }
    const bool is_whole = !ferror(out);
    or_out_of_memory(fclose(out) == 0 && is_whole ? buffer : NULL);
    const char *wrapped = substring(memory, buffer, size);
    free(buffer);
    return wrapped;
}
