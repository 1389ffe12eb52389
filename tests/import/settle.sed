# What a person would write into the holes of kinds.idl.
s/\(user_data\|secret\|precise\)\[?\]/\1 @host/
s/word\[?\]/word[string] @if(tag == 1)/
s/title\[?\]/title[string]/
s/cells\[?\]\[?\]/cells[rows][cols]/
s/\(unstated\|points\)\[?\]/\1[rows]/
s/edges\[?\]/edges[edge_count]/
s/bytes\[?\]/bytes[size]/
s/\[?\]/[:1]/
