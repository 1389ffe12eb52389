// C++ promotes enums differently, and generated code finds types there by other means.
#include "arithmetic.c"   // NOLINT(bugprone-suspicious-include)
#include "sums_cudagen.c" // NOLINT(bugprone-suspicious-include)
