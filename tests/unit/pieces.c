/* The compiler's small, self-contained pieces. */
#include "emit/emit.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static arena memory;

static int release_memory(void **state)
{
    (void)state;
    arena_release(&memory);
    return 0;
}

#define FILL(text, ...) fill_holes(&memory, text, (const hole[]){__VA_ARGS__, {NULL, NULL}}, NULL)

static void holes_are_filled_once(void **state)
{
    (void)state;
    assert_string_equal(FILL("${a}-${ab}-${a}\n", {"a", "${ab}"}, {"ab", "2"}), "${ab}-2-${ab}");
}

static void own_holes_come_before_the_defaults(void **state)
{
    (void)state;
    const hole own[] = {{"a", "own"}, {NULL, NULL}};
    const hole defaults[] = {{"a", "default"}, {"b", "default"}, {NULL, NULL}};
    assert_string_equal(fill_holes(&memory, "${a} ${b}", own, defaults), "own default");
}

static void an_unknown_or_unclosed_hole_is_an_error(void **state)
{
    (void)state;
    assert_null(FILL("${b}", {"a", "1"}));
    assert_null(FILL("${a\n}", {"a", "1"}));
}

static void values_keep_the_indentation_of_their_hole(void **state)
{
    (void)state;
    assert_string_equal(FILL("{\n  ${body}\n}", {"body", "a;\n\n#if X\nb;"}),
                        "{\n  a;\n\n#if X\n  b;\n}");
}

static void an_empty_value_takes_its_line(void **state)
{
    (void)state;
    assert_string_equal(FILL("a\n  ${none}\nb\n\n${none}\n\nc", {"none", ""}), "a\nb\n\nc");
}

static void long_lines_break_between_the_outermost_arguments(void **state)
{
    (void)state;
    const char *line = format(&memory, "  f(%040d, g(%040d, %040d));", 1, 2, 3);
    assert_string_equal(wrap_lines(&memory, line),
                        format(&memory, "  f(%040d,\n          g(%040d, %040d));\n", 1, 2, 3));
}

static void strings_comments_and_directives_never_break(void **state)
{
    (void)state;
    static const char *const patterns[] = {"f(\"%060d, %060d\");\n", "/* %060d, %060d */\n",
                                           " * %060d, %060d\n", "#include <%060d, %060d>\n"};
    for (size_t i = 0; i < LENGTH(patterns); i++) {
        const char *line = format(&memory, patterns[i], 1, 2);
        assert_string_equal(wrap_lines(&memory, line), line);
    }
}

static void edit_distance_counts_a_swap_as_one_and_ignores_case(void **state)
{
    (void)state;
    assert_int_equal(edit_distance("Count", "count", 2), 0);
    assert_int_equal(edit_distance("cuont", "count", 2), 1);
    assert_int_equal(edit_distance("n_succesor", "n_successors", 2), 2);
    assert_true(edit_distance("width", "depth", 2) > 2);
}

static void printable_text_is_utf8_without_commands(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"gr\xC3\xB6\xC3\x9F \xF0\x9F\x99\x82", "gr\xC3\xB6\xC3\x9F \xF0\x9F\x99\x82"},
        {"gr\xF6\xDF", "gr\xC3\xB6\xC3\x9F"},  /* Latin-1 */
        {"\xE0\x80\xAF", "\xC3\xA0?\xC2\xAF"}, /* too long a form of the slash */
        {"\033[0m\t\x7F", "?[0m\t?"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_string_equal(printable(&memory, cases[i][0], strlen(cases[i][0])), cases[i][1]);
}

static void lists_keep_their_items_as_they_grow(void **state)
{
    (void)state;
    LIST(size_t) squares = {0};
    for (size_t i = 0; i < 10000; i++)
        APPEND(&memory, squares, i * i);
    for (size_t i = 0; i < squares.count; i++)
        assert_int_equal(squares.items[i], i * i);
}

static void the_dictionary_keeps_scopes_apart_and_the_first_value(void **state)
{
    (void)state;
    static int first, second;
    assert_null(dictionary_add(&memory, &first, "n", &first));
    assert_null(dictionary_find(&memory, &second, "n"));
    assert_ptr_equal(dictionary_add(&memory, &first, "n", &second), &first);
    assert_ptr_equal(dictionary_find(&memory, &first, "n"), &first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(holes_are_filled_once),
        cmocka_unit_test(own_holes_come_before_the_defaults),
        cmocka_unit_test(an_unknown_or_unclosed_hole_is_an_error),
        cmocka_unit_test(values_keep_the_indentation_of_their_hole),
        cmocka_unit_test(an_empty_value_takes_its_line),
        cmocka_unit_test(long_lines_break_between_the_outermost_arguments),
        cmocka_unit_test(strings_comments_and_directives_never_break),
        cmocka_unit_test(edit_distance_counts_a_swap_as_one_and_ignores_case),
        cmocka_unit_test(printable_text_is_utf8_without_commands),
        cmocka_unit_test(lists_keep_their_items_as_they_grow),
        cmocka_unit_test(the_dictionary_keeps_scopes_apart_and_the_first_value),
    };
    return cmocka_run_group_tests(tests, NULL, release_memory);
}
