// Writes random classes and their description, for random_objects.cu.
// Usage: write_classes SEED COUNT HEADER IDL
#include <algorithm>
#include <fstream>
#include <random>
#include <string>
#include <vector>

namespace
{
struct Class {
    // Its own number comes last.
    std::vector<size_t> family;
    bool is_polymorphic;
};

class Writer
{
  public:
    Writer(unsigned long seed, const char *header, const char *idl)
        : random_(seed), header_(header), idl_(idl)
    {
        header_ << "#include \"random_objects.hpp\"\n";
        idl_ << "#include \"random_classes.hpp\"\n"
                "extern template(typename T, int N) Shelf < T first[N]; int n; "
                "std::unique_ptr<T[]> more[n]; >\n";
    }

    void add_class()
    {
        const size_t number = classes_.size();
        const std::string own = name(number);
        Class added = {{}, below(3) == 0};
        const std::vector<size_t> bases = choose_bases(added);
        added.family.push_back(number);
        classes_.push_back(added);

        std::string inherits, visits;
        for (const size_t base : bases) {
            inherits += (inherits.empty() ? " : public " : ", public ") + name(base);
            visits += name(base) + "::visit_fields(v); ";
        }
        header_ << "class " << own << inherits << " {\n";
        idl_ << "extern " << own << inherits << " <\n";
        for (size_t i = below(4) + bases.empty(); i > 0; i--) {
            const std::string field = "f" + std::to_string(number) + "_" + std::to_string(i);
            // nvcc cannot always place a reference that comes first.
            const bool is_reference = !visits.empty() && bases.empty() && below(8) == 0;
            const std::string declared =
                (is_reference ? "const long &" : type(0, true) + " ") + field;
            header_ << (below(2) == 0 ? "private: " : "public: ") << declared
                    << (is_reference ? " = constants[" + std::to_string(below(4)) + "];\n"
                                     : "{};\n");
            idl_ << "    " << declared << ";\n";
            visits += "v(" + field + "); ";
        }
        header_ << "public: void visit_fields(Visitor &v) { " << visits << "}\n";
        if (added.is_polymorphic) {
            header_ << "virtual ~" << own << "() = default;\n"
                    << "CUDAGEN_HOST_DEVICE virtual int number() const { return " << number
                    << "; }\n"
                    << "virtual void visit_whole(Visitor &v) { visit_fields(v); }\n";
            idl_ << "    virtual number;\n";
        }
        header_ << "};\n";
        idl_ << ">\n";
    }

    bool finish()
    {
        header_ << "using Classes = std::tuple<";
        for (size_t i = 0; i < classes_.size(); i++)
            header_ << (i > 0 ? ", " : "") << name(i) << " *";
        header_ << ">;\n";
        return header_.flush().good() && idl_.flush().good();
    }

  private:
    static std::string name(size_t number)
    {
        return "Class" + std::to_string(number);
    }

    size_t below(size_t limit)
    {
        return random_() % limit;
    }

    // No class may be inherited twice.
    std::vector<size_t> choose_bases(Class &derived)
    {
        std::vector<size_t> bases;
        for (size_t tries = classes_.empty() ? 0 : below(3); tries > 0; tries--) {
            const size_t number = below(classes_.size());
            const Class &base = classes_[number];
            if (std::find_first_of(base.family.begin(), base.family.end(), derived.family.begin(),
                                   derived.family.end()) != base.family.end())
                continue;
            derived.family.insert(derived.family.end(), base.family.begin(), base.family.end());
            derived.is_polymorphic |= base.is_polymorphic;
            bases.push_back(number);
        }
        return bases;
    }

    // The class being written may be pointed at, but not held.
    std::string any_class(bool is_held)
    {
        const size_t count = classes_.size() - is_held;
        return count > 0 ? name(below(count)) : "short";
    }

    std::string type(int depth, bool is_held)
    {
        static const char *const leaves[] = {"char",
                                             "int",
                                             "double",
                                             "std::string",
                                             "std::string_view",
                                             "std::vector<bool>",
                                             "std::u16string"};
        const auto inner = [&](bool holds) { return type(depth + 1, holds); };
        switch (below(depth < 3 ? 14 : 3)) {
        case 0:
        case 1:
            return leaves[below(std::size(leaves))];
        case 2:
            return any_class(is_held);
        case 3:
        case 4:
            return "std::vector<" + inner(true) + ">";
        case 5:
            return "std::array<" + inner(true) + ", 2>";
        case 6: {
            const std::string first = inner(true);
            return "std::pair<" + first + ", " + inner(true) + ">";
        }
        case 7:
            return "std::optional<" + inner(true) + ">";
        case 8:
            return "std::unique_ptr<" + inner(false) + ">";
        case 9:
            return "std::unique_ptr<" + any_class(false) + ">";
        case 10:
            return "std::shared_ptr<" + inner(true) + ">";
        case 11:
            return "std::shared_ptr<" + any_class(true) + ">";
        case 12:
            return "std::weak_ptr<" + any_class(true) + ">";
        default:
            return "Shelf<" + inner(true) + ", 1>";
        }
    }

    std::mt19937_64 random_;
    std::ofstream header_, idl_;
    std::vector<Class> classes_;
};
} // namespace

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    Writer writer(std::stoul(argv[1]), argv[3], argv[4]);
    for (unsigned long count = std::stoul(argv[2]); count > 0; count--)
        writer.add_class();
    return writer.finish() ? 0 : 1;
}
