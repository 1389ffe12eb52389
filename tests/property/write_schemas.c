/*
 * Writes random schemas for cudagen to compile: NAME.idl, the structs that it calls `extern`, and
 * the table of bindings.h. Usage: write_schemas COUNT FOLDER NAME c|cpp
 */
#include "schema.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *create(const char *path)
{
    FILE *const file = fopen(path, "w");
    if (file == NULL)
        err(EXIT_FAILURE, "%s", path);
    return file;
}

/* The C compiler confirms the layout that the oracle worked out for itself. */
static void write_assertions(FILE *file, const record *type)
{
    if (!type->has_tail)
        fprintf(file, "static_assert(sizeof(struct %s) == %zu, \"\");\n", type->name, type->size);
    fprintf(file, "static_assert(alignof(struct %s) == %zu, \"\");\n", type->name, type->alignment);
    for (const field *member = type->fields; member < type->fields + type->n_fields; member++) {
        if (!member->is_bit_field)
            fprintf(file, "static_assert(offsetof(struct %s, %s) == %zu, \"\");\n", type->name,
                    member->name, member->offset);
    }
}

static void write_binding(FILE *file, const record *type)
{
    fprintf(file, "DEFINE_BINDING(%s, count", type->name);
    for (size_t i = 0; i < type->n_parameters; i++) {
        const bool is_pair = type->takes_pair && i + 1 == type->n_parameters;
        fprintf(file, ", %s(arguments[%zu])", is_pair ? "PAIR" : "(int)", i);
    }
    fputs(")\n", file);
}

int main(int argc, char **argv)
{
    if (argc != 5)
        errx(2, "usage: write_schemas COUNT FOLDER NAME c|cpp");
    const size_t count = strtoul(argv[1], NULL, 10);
    const char *const folder = argv[2], *const name = argv[3], *const extension = argv[4];
    const char *const header = strcmp(extension, "c") == 0 ? "h" : "hpp";
    FILE *const idl = create(format("%s/%s.idl", folder, name));
    FILE *const structs = create(format("%s/%s_structs.h", folder, name));
    FILE *const table = create(format("%s/%s_bindings.%s", folder, name, extension));

    fprintf(idl, "import \"prelude.idl\";\n#include \"%s_structs.h\"\n", name);
    fprintf(structs, "#pragma once\n#include \"prelude_cudagen.%s\"\n#include <stdint.h>\n",
            header);
    fprintf(table, "#include \"bindings.h\"\n#include \"%s_cudagen.%s\"\n", name, header);
    for (size_t seed = 0; seed < count; seed++) {
        const schema *const made = random_schema(seed);
        const char *row = "";
        for (const record *type = made->records; type < made->records + made->n_records; type++) {
            fprintf(idl, "\n%s", record_in_idl(type));
            if (type->is_extern)
                fprintf(structs, "\n%s", record_in_c(type));
            write_assertions(table, type);
            write_binding(table, type);
            row = format("%sBINDING(%s), ", row, type->name);
        }
        fprintf(table, "static const binding schema_%zu[] = {%s};\n", seed, row);
    }
    fputs("const binding *const bindings[] = {\n", table);
    for (size_t seed = 0; seed < count; seed++)
        fprintf(table, "    schema_%zu,\n", seed);
    fprintf(table, "};\nconst size_t n_schemas = %zu;\n", count);

    if (fclose(idl) != 0 || fclose(structs) != 0 || fclose(table) != 0)
        err(EXIT_FAILURE, "%s", folder);
    return EXIT_SUCCESS;
}
