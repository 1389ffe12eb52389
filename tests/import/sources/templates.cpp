// Templates and smart pointers that allocate.
#include <memory>

template <typename T> T *allocate(int count)
{
    return count == 0 ? nullptr : new T[count];
}

template <typename T, int N> class SmallList
{
  public:
    SmallList() : n(), more()
    {
    }
    void resize(int count)
    {
        n = count;
        more = allocate<T>(count - N);
    }

  private:
    int n;
    T *more;
    T first[N];
};

struct Image {
    int width = 0, height = 0;
    std::unique_ptr<float[]> pixels, row;
    SmallList<double, 4> weights;

    Image(int w, int h) : width(w), height(h), pixels(std::make_unique<float[]>(w * h))
    {
        row.reset(new float[w]);
        weights.resize(h);
    }
};
