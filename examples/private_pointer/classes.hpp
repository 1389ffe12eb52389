#ifndef CLASSES_HPP
#define CLASSES_HPP

#include <cudagen.h>

class B
{
  public:
    long samples[4];
};

class A
{
  public:
    A() : b(new B())
    {
    }
    A(const A &) = delete;
    A &operator=(const A &) = delete;
    ~A()
    {
        delete b;
    }

    CUDAGEN_HOST_DEVICE long &sample(int which)
    {
        return b->samples[which];
    }

  private:
    B *b;
};

#endif
