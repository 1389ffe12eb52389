/* Writes all outputs or none, by way of temporary files, or compares them with those on disk. */
#include "command/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct staged_file {
    const char *temporary, *final;
} staged_file;

/* Generated code says that it is, and a depfile starts with the name of some. */
static bool looks_ours(char *start)
{
    if (starts_with(start, "\xEF\xBB\xBF"))
        start += 3;
    start[strcspn(start, "\n")] = '\0';
    const bool is_rule = !strchr("#/\t", *start) || (*start == '/' && !strchr("*/", start[1]));
    return starts_with(start, GENERATED_MARK) ||
           (is_rule && (strstr(start, "_cudagen.h \\") || strstr(start, "_cudagen.hpp \\") ||
                        strstr(start, "_cudagen.hpp: \\")));
}

/* Why the file at `path` must stay, or NULL. */
static const char *why_kept(const char *path)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return errno == ENOENT ? NULL : strerror(errno);
    if (!S_ISREG(facts.st_mode))
        return "it is not a regular file";

    FILE *file = fopen(path, "rb");
    if (file == NULL)
        return strerror(errno);
    char start[2 * PATH_MAX] = "";
    const size_t length = fread(start, 1, sizeof start - 1, file);
    fclose(file);
    if (facts.st_size == 0 || (length > 0 && looks_ours(start)))
        return NULL;
    return "cudagen did not write the file that is there; move it away first";
}

void make_folders(arena *memory, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/')) != NULL;)
        mkdir(substring(memory, path, (size_t)(slash - path)), 0777);
}

static bool write_whole(int descriptor, const char *text)
{
    const mode_t mask = umask(0);
    umask(mask);
    FILE *file = or_out_of_memory(fdopen(descriptor, "wb"));
    const bool is_written = fchmod(descriptor, 0666 & ~mask) == 0 && fputs(text, file) != EOF;
    return fclose(file) == 0 && is_written;
}

/* Returns why it failed, or NULL. */
static const char *stage(arena *memory, const output_file *file, staged_file *staged)
{
    /* Through a link, it is the target that is replaced. */
    char target[PATH_MAX];
    staged->final =
        realpath(file->name, target) != NULL ? format(memory, "%s", target) : file->name;
    make_folders(memory, staged->final);

    const int folder_length = (int)(base_name(staged->final) - staged->final);
    char *temporary = format(memory, "%.*s.cudagen-XXXXXX", folder_length, staged->final);
    const int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return strerror(errno);
    staged->temporary = temporary;
    return write_whole(descriptor, file->text) ? NULL : strerror(errno);
}

static bool succeeded(diagnostics *log, const output_file *file, const char *problem)
{
    if (problem != NULL)
        report_unplaced(log, "cannot write '%s': %s", file->name, problem);
    return problem == NULL;
}

void write_outputs(diagnostics *log, output_files files)
{
    bool is_well = true;
    for (size_t i = 0; i < files.count && is_well; i++)
        is_well = succeeded(log, &files.items[i], why_kept(files.items[i].name));

    /* An interruption waits, so that it leaves neither temporary files nor half of the outputs. */
    sigset_t all, before;
    sigfillset(&all);
    signal(SIGXFSZ, SIG_IGN);
    sigprocmask(SIG_BLOCK, &all, &before);

    staged_file *staged = arena_allocate(log->memory, files.count * sizeof *staged);
    for (size_t i = 0; i < files.count && is_well; i++)
        is_well = succeeded(log, &files.items[i], stage(log->memory, &files.items[i], &staged[i]));
    for (size_t i = 0; i < files.count && staged[i].temporary != NULL; i++) {
        if (is_well && rename(staged[i].temporary, staged[i].final) != 0)
            is_well = succeeded(log, &files.items[i], strerror(errno));
        if (!is_well)
            unlink(staged[i].temporary);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
}

/* A checkout on Windows may have put a carriage return before each newline. */
static bool has_text(FILE *file, const char *text)
{
    for (int c; (c = getc(file)) != EOF; text++) {
        if (c == '\r')
            c = getc(file);
        if (*text == '\0' || c != (unsigned char)*text)
            return false;
    }
    return *text == '\0';
}

void check_outputs(diagnostics *log, output_files files)
{
    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i].name;
        FILE *file = fopen(path, "rb");
        if (file == NULL && errno != ENOENT) {
            report_unplaced(log, "cannot read '%s': %s", path, strerror(errno));
        } else if (file == NULL || !has_text(file, files.items[i].text)) {
            report_unplaced(log, "'%s' is %s", path, file == NULL ? "missing" : "out of date");
            advise(log, "run the same command without --check");
        }
        if (file != NULL)
            fclose(file);
    }
}
