/* cudagen-import: writes, checks or updates the description of types that headers define. */
#include "code/translate.h"
#include "command/options.h"
#include "compare/compare.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static strings both_lists(strings first, strings second)
{
    strings all = {0};
    EACH (text, first)
        ADD(all, text);
    EACH (text, second)
        ADD(all, text);
    return all;
}

static const char *folder_of(const char *path)
{
    return base_name(path) > path ? TEXT("%.*s", (int)(base_name(path) - path), path) : ".";
}

/* Without its quotes or brackets. */
static const char *path_in(const char *include)
{
    return substring(&heap, include + 1, strlen(include) - 2);
}

static compilations choose_sources(const request *wanted, strings includes)
{
    compilations built =
        wanted->build != NULL ? read_compile_commands(wanted->build) : (compilations){0};
    compilations jobs = {0};
    strings paths = both_lists(wanted->sources, (strings){0}), beside = {0};
    EACH (name, includes) {
        if (is_source_file(path_in(name)) && access(path_in(name), F_OK) == 0)
            ADD(paths, path_in(name));
        else if (name[0] == '"')
            add_once(&heap, &beside, TEXT("-I%s", folder_of(path_in(name))));
    }
    /* The build may not have made its generated files yet. */
    EACH (job, built) {
        if (access(job.path, F_OK) == 0)
            ADD(jobs, {job.path, job.language, both_lists(wanted->compiler_options, job.options)});
        else
            fprintf(stderr, "cudagen-import: %s does not exist, and is left out\n", job.path);
    }
    EACH (path, paths) {
        if (access(path, R_OK) != 0)
            fail("%s: %s", path, strerror(errno));
        const dialect spoken =
            dialect_of(path) != DIALECT_UNKNOWN ? dialect_of(path) : wanted->language;
        ADD(jobs, {path, spoken != DIALECT_UNKNOWN ? spoken : DIALECT_C,
                   both_lists(wanted->compiler_options, beside)});
    }
    return jobs;
}

static bool includes_any(const parsed_file *file, strings includes)
{
    EACH (directive, file->inclusions) {
        const char *included = base_name(name_of(directive));
        EACH (name, includes)
            if (equal(base_name(path_in(name)), included))
                return true;
    }
    return false;
}

/* The headers are to be read with the options of the first source that includes one of them. */
static code_functions read_sources(const request *wanted, strings includes, strings *header_options)
{
    const compilations jobs = choose_sources(wanted, includes);
    code_functions functions = {0};
    bool has_options = false;
    EACH (job, jobs) {
        const parsed_file *file = parse_file(job, NULL);
        if (file->errors.count > 0)
            fprintf(stderr,
                    "cudagen-import: some of %s is left out, because of errors such as\n  %s\n",
                    job.path, file->errors.items[0]);
        if (!has_options && includes_any(file, includes)) {
            *header_options = job.options;
            has_options = true;
        }
        translate_file(file, &functions);
        close_file(file);
    }
    return functions;
}

static strings choose_includes(const request *wanted, const existing *old)
{
    strings includes = both_lists(old != NULL ? old->includes : (strings){0}, (strings){0});
    EACH (name, wanted->headers) {
        if (strpbrk(name, "\">\r\n") != NULL)
            fail("'%s' cannot be written in an #include", name);
        add_text(&heap, &includes, access(name, F_OK) == 0 ? "\"%s\"" : "<%s>", name);
    }
    if (includes.count == 0)
        fail("%s includes no header; name the files that define its types", wanted->described);
    return includes;
}

static void read_description(const request *wanted, const existing *old, diagnostics *log,
                             description *whole)
{
    const strings includes = choose_includes(wanted, old);
    compilation job = {"command-line", wanted->language, wanted->compiler_options};
    const code_functions functions = read_sources(wanted, includes, &job.options);
    EACH (name, includes)
        if (wanted->language == DIALECT_UNKNOWN && dialect_of(path_in(name)) > job.language)
            job.language = dialect_of(path_in(name));
    if (old != NULL)
        add_text(&heap, &job.options, "-iquote%s", folder_of(old->file->path));

    whole->from = parse_headers(includes, job);
    const cursors chosen = old != NULL ? (cursors){0} : choose_records(whole->from, wanted->types);
    EACH (structure, chosen)
        outline_of(whole, structure);
    if (old != NULL)
        choose_described(whole, old, log);
    read_records(whole);
    /* A parameter would change lines that are the user's. */
    EACH (structure, whole->records)
        structure->record->may_take_parameters &= old == NULL;
    find_extents(functions, whole->fields);
    settle_extents(whole, wanted->accepts_guesses);
}

static void write_text(FILE *file, const char *path, const char *text)
{
    if (file == NULL)
        fail("%s: %s", path, strerror(errno));
    if (fputs(text, file) >= 0 && fclose(file) == 0)
        return;
    const int error = errno;
    if (path != NULL)
        remove(path);
    fail("cannot write the description: %s", strerror(error));
}

static void write_new(const request *wanted, const description *whole)
{
    const char *text = print_description(whole);
    /* An existing file may hold holes that someone has settled. */
    FILE *file = wanted->output != NULL ? fopen(wanted->output, "wx") : stdout;
    if (file == NULL && errno == EEXIST)
        fail("%s exists already; remove it, choose another name, or use --update", wanted->output);
    write_text(file, wanted->output, text);

    size_t n_open = 0;
    EACH (structure, whole->records)
        n_open += count_open_fields(structure);
    if (n_open > 0)
        fprintf(stderr, "cudagen-import: %zu %s to settle\n", n_open,
                n_open == 1 ? "field" : "fields");
}

/* The new text is written beside the old, so that a failure leaves the old whole. */
static void replace_file(const char *path, const char *text)
{
    struct stat facts;
    char *real = realpath(path, NULL);
    if (real == NULL || stat(real, &facts) != 0)
        fail("%s: %s", path, strerror(errno));
    char *beside = format(&heap, "%s.XXXXXX", real);
    const int descriptor = mkstemp(beside);
    write_text(descriptor >= 0 ? fdopen(descriptor, "w") : NULL, beside, text);
    if (chmod(beside, facts.st_mode) != 0 || rename(beside, real) != 0)
        fail("cannot replace %s: %s", path, strerror(errno));
    free(real);
}

int main(int argc, char **argv)
{
    const request wanted = parse_options(argc, argv);
    const existing *old =
        wanted.described != NULL ? read_existing(wanted.described, wanted.folders) : NULL;
    diagnostics log = {.memory = &heap};
    description whole = {0};
    read_description(&wanted, old, &log, &whole);
    if (old == NULL) {
        write_new(&wanted, &whole);
        return 0;
    }

    const mismatches found = find_mismatches(&whole, old);
    for (size_t i = 0; !wanted.updates && i < found.count; i++)
        report_mismatch(&log, &found.items[i]);
    const char *text = wanted.updates ? updated_text(old, found, &log) : old->file->text;
    if (!equal(text, old->file->text)) {
        replace_file(wanted.described, text);
        fprintf(stderr, "cudagen-import: updated %s%s\n", wanted.described,
                strstr(text, "[?]") || strstr(text, "@if(?)") ? ", which has holes to settle" : "");
    }
    diagnostics_print(&log, stderr, false);
    return log.count > 0;
}
