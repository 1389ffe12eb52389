/* Dependencies in the syntax that Make, Ninja and CMake all read. */
#include "command/output.h"

#include <string.h>

static const char *escaped(diagnostics *log, const char *path)
{
    /* These have no escape that all three take. */
    if (strpbrk(path, "\n\r\t;=|") != NULL || path[strlen(path) - 1] == '\\')
        report_unplaced(log, "a depfile cannot name '%s', because of a character in it", path);

    char *text = arena_allocate(log->memory, 2 * strlen(path) + 1), *end = text;
    for (; *path != '\0'; path++) {
        const bool doubles = *path == '$' || (*path == '\\' && path[strspn(path, "\\")] == ' ');
        if (doubles)
            *end++ = *path;
        else if (strchr(" #:", *path) != NULL)
            *end++ = '\\';
        *end++ = *path;
    }
    return text;
}

const char *depfile_text(diagnostics *log, output_files outputs, strings inputs, strings imports)
{
    arena *memory = log->memory;
    const size_t errors_before = log->count;
    strings words = {0}, rules = {0};
    for (size_t i = 0; i < outputs.count; i++)
        add_text(memory, &words, "%s%s", escaped(log, outputs.items[i].name),
                 i + 1 == outputs.count ? ":" : "");
    for (size_t i = 0; i < inputs.count; i++)
        APPEND(memory, words, escaped(log, inputs.items[i]));

    /* With a rule of its own, an import that is deleted does not stop Make. */
    for (size_t i = 0; i < imports.count; i++) {
        APPEND(memory, words, escaped(log, imports.items[i]));
        add_text(memory, &rules, "%s:\n", LAST(words));
    }
    const char *text =
        format(memory, "%s\n%s", join(memory, words, " \\\n "), join(memory, rules, ""));
    return log->count == errors_before ? text : NULL;
}
