# What a person would write into the holes of kinds.idl.
s/\(user_data\|secret\|precise\|on_close\)\[?\]/\1 @host/
s/compare\[?\]\(.*void \*)\)/compare\1 @host/
s/word\[?\]/word[string]/
s/@if(?)/@if(tag == 1)/
s/title\[?\]/title[string]/
s/cells\[?\]\[?\]/cells[rows][cols]/
s/\(unstated\|points\)\[?\]/\1[rows]/
s/edges\[?\]/edges[edge_count]/
s/bytes\[?\]/bytes[size]/
s/data\[?\]/data[2 * size]/
s/\[?\]/[:1]/
