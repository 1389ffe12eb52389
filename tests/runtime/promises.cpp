// The tests that run on either device, in one file since nvcc is slow to start.
#include "calls.hpp"
#include "changed_host.hpp"
#include "graphs.hpp"
#include "parts.hpp"
#include "reshape.hpp"
#include "scale.hpp"
#include "structure.hpp"
#include "unreadable.hpp"
