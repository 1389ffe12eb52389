// Bases that derived.idl describes, and derived classes that it does not.
#ifndef BASES_HPP
#define BASES_HPP

struct base {
    long n;
};

struct larger : base {
    long more;
};

struct same_size : base {
};

struct other {
    long first;
};

struct second : other, base {
};

template <int N> struct sized {
    long values[N];
};

struct larger_sized : sized<2> {
    long more;
};

#endif
