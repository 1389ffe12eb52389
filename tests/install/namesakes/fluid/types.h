#pragma once

typedef struct flow {
    float value;
} flow;
