/* Gives each file of the embedded runtime its folder, and a first line that marks it as ours. */
#include "command/runtime_files.h"

static const char banner[] = GENERATED_MARK "from its runtime (MIT licence). Do not edit. */\n";

output_files runtime_files(arena *memory, const char *folder)
{
    output_files files = {0};
    for (const output_file *file = embedded_runtime; file->name != NULL; file++)
        APPEND(memory, files,
               {format(memory, "%s/%s", folder, file->name),
                format(memory, "%s%s", banner, file->text)});
    return files;
}
