#pragma once

struct Table {
    int n;
    int *kept, *replaced, *counted;
};
