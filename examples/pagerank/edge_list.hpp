#ifndef EDGE_LIST_HPP
#define EDGE_LIST_HPP

#include <vector>

struct edge {
    unsigned from, to;
};

// Reads one edge a line. Throws std::runtime_error, naming the file and any line at fault.
std::vector<edge> read_edge_list(const char *path);

// The same graph every time, in which low ids attract more links and some vertices link nowhere.
std::vector<edge> sample_edge_list();

#endif
