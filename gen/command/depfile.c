/* Dependencies in the syntax that Make, Ninja and CMake all read. */
#include "command/output.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* Ninja ends a path at each of these, with no escape. It would never find the file, and so would
 * always build again. */
static bool confuses_ninja(const char *path)
{
    return strpbrk(path, "'\"&?*<>^`") != NULL;
}

static const char *from_current_folder(const char *path)
{
    char current[PATH_MAX];
    const bool is_inside = getcwd(current, sizeof current) != NULL && starts_with(path, current) &&
                           path[strlen(current)] == '/';
    return is_inside ? path + strlen(current) + 1 : path;
}

/* `path`, or a link to it that Ninja can name. Build tools look at the time of a link's target. */
static const char *name_for_ninja(diagnostics *log, const char *depfile, size_t number,
                                  const char *path)
{
    const char *link = format(log->memory, "%s.links/%zu", from_current_folder(depfile), number);
    if (!confuses_ninja(path) || confuses_ninja(link))
        return path;
    struct stat facts;
    char target[PATH_MAX];
    make_folders(log->memory, link);
    if (lstat(link, &facts) == 0 && S_ISLNK(facts.st_mode))
        unlink(link);
    if (realpath(path, target) == NULL || symlink(target, link) != 0)
        report_unplaced(log, "cannot make the link '%s': %s", link, strerror(errno));
    return link;
}

const char *depfile_text(diagnostics *log, const char *depfile, output_files outputs,
                         strings inputs, strings imports)
{
    arena *memory = log->memory;
    const size_t errors_before = log->count;
    strings words = {0}, rules = {0};
    for (size_t i = 0; i < outputs.count; i++)
        add_text(memory, &words, "%s%s", escaped(log, outputs.items[i].name),
                 i + 1 == outputs.count ? ":" : "");
    for (size_t i = 0; i < inputs.count; i++)
        APPEND(memory, words, escaped(log, name_for_ninja(log, depfile, i, inputs.items[i])));

    /* With a rule of its own, an import that is deleted does not stop Make. */
    for (size_t i = 0; i < imports.count; i++) {
        APPEND(memory, words,
               escaped(log, name_for_ninja(log, depfile, inputs.count + i, imports.items[i])));
        add_text(memory, &rules, "%s:\n", LAST(words));
    }
    const char *text =
        format(memory, "%s\n%s", join(memory, words, " \\\n "), join(memory, rules, ""));
    return log->count == errors_before ? text : NULL;
}
