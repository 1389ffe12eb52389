/* The command: compiles every input, and only if all are right does anything with them. */
#include "command/options.h"
#include "command/output.h"
#include "command/runtime_files.h"
#include "driver/compile.h"
#include "emit/names.h"
#include "report/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef LIST(const program *) programs;

static const program *compile_input(const options *chosen, const char *path, diagnostics *log)
{
    if (is_header(path)) {
        report_unplaced(log, "'%s' is a header, and cudagen reads IDL files", path);
        advise(log, "cudagen-import writes a first IDL file from a header");
        return NULL;
    }
    const char *problem;
    const program *whole = NULL;
    const source *file = source_read(log->memory, path, &problem);
    if (file == NULL)
        report_unplaced(log, "cannot read '%s': %s", path, problem);
    else if (!can_be_included(path))
        report_unplaced(log, "cannot use '%s': %s", path, INCLUDE_PROBLEM);
    else if ((whole = compile(file, chosen->language, chosen->import_folders, log)) != NULL)
        check_generated_names(whole, chosen->with_mpi, log);
    return whole;
}

static output_files generate_all(arena *memory, const options *chosen, programs all)
{
    if (chosen->runtime_folder != NULL)
        return runtime_files(memory, chosen->runtime_folder);
    const char *folder = chosen->output_folder != NULL ? chosen->output_folder : "";
    if (equal(folder, "."))
        folder = "";
    const char *slash = *folder == '\0' || folder[strlen(folder) - 1] == '/' ? "" : "/";
    output_files placed = {0};
    for (size_t i = 0; i < all.count; i++) {
        const output_files files = (chosen->with_mpi ? generate_with_mpi : generate)(all.items[i]);
        for (size_t j = 0; j < files.count; j++)
            APPEND(memory, placed,
                   {format(memory, "%s%s%s%s", folder, slash, chosen->subfolders.items[i],
                           files.items[j].name),
                    files.items[j].text});
    }
    return placed;
}

static void write_all(const options *chosen, programs all, diagnostics *log)
{
    output_files files = generate_all(log->memory, chosen, all);
    if (chosen->depfile != NULL) {
        strings imports = {0};
        for (size_t i = 0; i < all.count; i++)
            for (size_t j = 0; j + 1 < all.items[i]->units.count; j++)
                add_once(log->memory, &imports, all.items[i]->units.items[j]->file->path);
        for (size_t i = 0; i < files.count; i++)
            if (equal(files.items[i].name, chosen->depfile))
                report_unplaced(log, "the depfile cannot be '%s', which is an output",
                                chosen->depfile);
        APPEND(
            log->memory, files,
            {chosen->depfile, depfile_text(log, chosen->depfile, files, chosen->inputs, imports)});
    }
    if (log->count == 0)
        write_outputs(log, files);
}

static void perform(const options *chosen, programs all, diagnostics *log)
{
    switch (chosen->task) {
    case TASK_WRITE:
        write_all(chosen, all, log);
        break;
    case TASK_CHECK:
        check_outputs(log, generate_all(log->memory, chosen, all));
        break;
    case TASK_EXPLAIN:
        for (size_t i = 0; i < all.count; i++)
            printf("%s%s", i > 0 ? "\n" : "", explain(all.items[i]));
        break;
    case TASK_DOT:
        fputs(draw(all.items, all.count), stdout);
        break;
    }
}

static bool wants_colour(void)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && (no_colour == NULL || *no_colour == '\0') &&
           (terminal == NULL || !equal(terminal, "dumb"));
}

int main(int argc, char **argv)
{
    arena memory = {0};
    diagnostics log = {.memory = &memory};
    options chosen = {0};
    int status = EXIT_SUCCESS;
    if (read_options(&memory, argc, argv, &chosen, &status)) {
        programs all = {0};
        for (size_t i = 0; i < chosen.inputs.count; i++)
            APPEND(&memory, all, compile_input(&chosen, chosen.inputs.items[i], &log));
        if (log.count == 0)
            perform(&chosen, all, &log);
    }
    if (fflush(stdout) != 0 || ferror(stdout))
        report_unplaced(&log, "cannot write to standard output: %s", strerror(errno));

    diagnostics_print(&log, stderr, wants_colour());
    arena_release(&memory);
    return log.count > 0 ? EXIT_BAD_INPUT : status;
}
