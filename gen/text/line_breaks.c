/* Templates and emitters write each statement on one line. This fits them to a page. */
#include "text/line_breaks.h"

#include <string.h>

enum { COLUMNS = 100 };

/* How much worse it is to break after this character than after a comma; negative if impossible. */
static int cost_of_break(char last)
{
    switch (last) {
    case ',':
    case ';':
        return 0;
    case '&':
    case '|':
    case '<':
    case '=':
    case '?':
        return 1;
    default:
        return last == '+' || last == '-' ? 2 : -1;
    }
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
        const int cost = text[at] == ' ' ? cost_of_break(c) : -1;
        if (cost >= 0 && (best < room / 4 || 3 * depth + cost <= best_cost)) {
            best = at;
            best_cost = 3 * depth + cost;
        }
    }
    return best;
}

static void add_wrapped(arena *memory, const char *line, size_t length)
{
    static const char new_line[] = "\n        ";
    const char *const blanks = line;
    const size_t indentation = strspn(line, " ");
    const bool is_code = line[indentation] != '#' && line[indentation] != '*';
    for (size_t column = 0, at; is_code && column + length > COLUMNS;) {
        at = find_break(line, length, column < COLUMNS ? COLUMNS - column : 0);
        if (at == 0)
            break;
        arena_add_text(memory, line, at);
        arena_add_text(memory, new_line, strlen(new_line));
        arena_add_text(memory, blanks, indentation);
        column = indentation + strlen(new_line) - 1;
        line += at + 1;
        length -= at + 1;
    }
    arena_add_text(memory, line, length);
}

const char *initializer_list(arena *memory, strings items)
{
    static const char new_line[] = "\n    ";
    size_t column = COLUMNS;
    for (size_t i = 0; i < items.count; i++) {
        const size_t length = strlen(items.items[i]);
        const bool fits = column + length + strlen(", };") <= COLUMNS;
        arena_add_text(memory, i > 0 ? "," : "{", 1);
        arena_add_text(memory, fits ? " " : new_line, fits ? 1 : strlen(new_line));
        arena_add_text(memory, items.items[i], length);
        column = (fits ? column + strlen(", ") : strlen(new_line) - 1) + length;
    }
    arena_add_text(memory, "}", 1);
    return arena_finish_text(memory);
}

const char *wrap_lines(arena *memory, const char *text)
{
    const char *pending = text, *end = text;
    for (const char *line = text; *line != '\0'; line = end + (*end == '\n')) {
        end = strchrnul(line, '\n');
        if (end - line <= COLUMNS)
            continue;
        arena_add_text(memory, pending, (size_t)(line - pending));
        add_wrapped(memory, line, (size_t)(end - line));
        pending = end;
    }
    arena_add_text(memory, pending, (size_t)(end - pending));
    arena_add_text(memory, "\n", 1);
    return arena_finish_text(memory);
}
