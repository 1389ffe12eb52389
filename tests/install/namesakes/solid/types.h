#pragma once

typedef struct beam {
    double value;
} beam;
