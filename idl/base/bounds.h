/* The limits that docs/command.md states. They bound the compiler's stack, time and memory. */
#ifndef IDL_BOUNDS_H
#define IDL_BOUNDS_H

enum {
    MAX_FILE_MIB = 16,
    MAX_NAME_LENGTH = 255,
    MAX_TYPE_WORDS = 8,
    MAX_IMPORT_DEPTH = 64,
    MAX_EXPRESSION_DEPTH = 100,
    MAX_EXPRESSION_PARTS = 1000,
    MAX_SUBSCRIPT_DEPTH = 8,
    MAX_BRACKET_DEPTH = 64,
    MAX_DECLARATOR_PARTS = 32,
    MAX_TYPE_DEPTH = 128,
    MAX_FIELDS = 4096,
    MAX_PARAMETERS = 64,
    MAX_INPUTS = 256,
    MAX_COLUMN_PARTS = 16384,
    MAX_COLUMN_DEPTH = 32,
    MAX_ERRORS = 50
};

#endif
