/* libFuzzer's entry: all that the command does with a file, but for writing the output. */
#include "driver/compile.h"
#include "emit/names.h"
#include "files/generate.h"
#include "report/report.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void translate(const char *text, size_t size, language target, FILE *messages)
{
    arena memory = {0};
    diagnostics log = {.memory = &memory};
    const char *problem = NULL;
    const source *const file = source_from_bytes(&memory, "fuzzed.idl", text, size, &problem);
    const program *const whole = file != NULL ? compile(file, target, (strings){0}, &log) : NULL;
    const bool gives_reason = file == NULL ? problem != NULL : log.count > 0;
    if (gives_reason == (whole != NULL))
        abort();
    if (whole != NULL) {
        check_generated_names(whole, true, &log);
        generate_with_mpi(whole);
        explain(whole);
        draw(&whole, 1);
    }
    diagnostics_print(&log, messages, size % 2 == 0);
    arena_release(&memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static FILE *messages;
    if (messages == NULL && (messages = fopen("/dev/null", "w")) == NULL)
        abort();
    /* Imports stay in the current folder. */
    if (memmem(data, size, "\"/", 2) != NULL || memmem(data, size, "../", 3) != NULL)
        return 0;
    translate((const char *)data, size, LANGUAGE_C, messages);
    translate((const char *)data, size, LANGUAGE_CPP, messages);
    return 0;
}
