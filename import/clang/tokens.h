/* The words of a file, for what libclang's tree does not tell: above all, which operator it is. */
#ifndef IMPORT_TOKENS_H
#define IMPORT_TOKENS_H

#include "clang/parse.h"

typedef struct word {
    const char *text;
    unsigned offset, line;
} word;

/* Without comments, and with the parts that #if leaves out. */
typedef LIST(word) file_words;

/* One word of a file. It may lie past either end, where its text is empty. */
typedef struct word_place {
    const file_words *words;
    long index;
} word_place;

/* The first word that starts at or after `at`. */
word_place word_from(const parsed_file *file, position at);

/* Where the text of the word at `location` stands, which may be in a macro's definition. */
word_place spelled_word(const parsed_file *file, CXSourceLocation location);

const char *word_text(word_place from, long distance);

/* The one of `choices` that comes before `expression` once macros are expanded, or else "". */
const char *word_before(const parsed_file *file, CXCursor expression, const char *choices);

/* Each returns "" if macros hide the operator. A postfix one is returned as "x++" or "x--". */
const char *binary_operator(const parsed_file *file, CXCursor left, CXCursor right);
const char *unary_operator(const parsed_file *file, CXCursor whole, CXCursor operand);

/* Whether `name` is `wanted`, or is a macro that holds it under any #if. */
bool may_expand_to(const parsed_file *file, const char *name, const char *wanted);

#define ASSIGNMENT_OPERATORS " = += -= *= /= %= <<= >>= &= |= ^= "

#endif
