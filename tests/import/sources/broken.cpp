// A source whose library is missing: clang leaves out the statements that use it.
#include "broken.hpp"

#include <absent/library.hpp>

void fill(Table *table, int n)
{
    table->n = n;
    table->kept = new int[n];
    table->replaced = new int[n];
    for (absent::Item item : absent::items())
        table->replaced = new int[2 * n];
    int count = n;
    for (absent::Item item : absent::items())
        count++;
    table->counted = new int[count];
}
