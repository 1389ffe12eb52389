// The accessors on a GPU.
#include "accessors.hpp"
