#include "edge_list.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>

namespace
{

constexpr std::string_view blanks = " \t";
constexpr std::string_view separators = " \t,;";

bool skip_prefix(std::string_view &text, std::string_view prefix)
{
    const bool found = text.substr(0, prefix.size()) == prefix;
    if (found)
        text.remove_prefix(prefix.size());
    return found;
}

void skip_any(std::string_view &text, std::string_view characters)
{
    text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

bool take_id(std::string_view &text, unsigned &id)
{
    skip_any(text, blanks);
    const bool quoted = skip_prefix(text, "\"");
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), id);
    text.remove_prefix(static_cast<size_t>(end - text.data()));
    return error == std::errc() && (!quoted || skip_prefix(text, "\""));
}

// One comma at most may part the ids: "1,,2" has an empty cell.
bool parse_edge(std::string_view text, edge &result)
{
    if (!take_id(text, result.from))
        return false;
    skip_any(text, blanks);
    if (!skip_prefix(text, ","))
        skip_prefix(text, ";");
    if (!take_id(text, result.to))
        return false;
    skip_any(text, separators);
    return text.empty();
}

// A spreadsheet's error cell is not a comment: taking it for one would drop an edge unnoticed.
std::string_view without_comment(std::string_view line)
{
    const size_t start = std::min(line.find('#'), line.size());
    std::string_view comment = line.substr(start);
    for (const char *error : {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}) {
        if (skip_prefix(comment, error))
            return line;
    }
    return line.substr(0, start);
}

std::string read_file(const std::string &path)
{
    std::ifstream file(path, std::ios::binary);
    std::string text;
    char block[1 << 16];
    while (file.read(block, sizeof block).gcount() > 0)
        text.append(block, static_cast<size_t>(file.gcount()));
    if (!file.eof())
        throw std::runtime_error(path + ": " + std::strerror(errno));
    if (text.find('\0') != std::string::npos)
        throw std::runtime_error(path + ": not plain text; unpack it, or save it as UTF-8");
    return text;
}

std::string_view take_line(std::string_view &text)
{
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    skip_prefix(text, "\r");
    skip_prefix(text, "\n");
    return line;
}

} // namespace

std::vector<edge> read_edge_list(const char *path)
{
    const std::string name = path, content = read_file(name);
    std::string_view text = content;
    skip_prefix(text, "\xEF\xBB\xBF");

    std::vector<edge> edges;
    for (size_t number = 1; !text.empty(); number++) {
        const std::string_view line = without_comment(take_line(text));
        if (line.find_first_not_of(separators) == std::string_view::npos)
            continue;
        if (!parse_edge(line, edges.emplace_back())) {
            throw std::runtime_error(name + ":" + std::to_string(number) +
                                     ": expected two vertex ids from 0 to 4294967295, or a # "
                                     "comment, but found '" +
                                     std::string(line.substr(0, 60)) + "'");
        }
    }
    if (edges.empty())
        throw std::runtime_error(name + ": no edges");
    return edges;
}

std::vector<edge> sample_edge_list()
{
    constexpr unsigned n_vertices = 10000, most_successors = 16;
    std::minstd_rand random;
    const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };

    std::vector<edge> edges;
    for (unsigned from = 0; from < n_vertices; from++) {
        for (unsigned left = below(most_successors + 1); left > 0; left--)
            edges.push_back({from, below(below(n_vertices) + 1)});
    }
    return edges;
}
