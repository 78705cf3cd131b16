// A diamond, a class with two bases, siblings, and `dynamic_cast`. It uses no header, so any target builds it.
#define KEEP __attribute__((noinline))
extern "C" int printf(const char *, ...);
using int64 = long long;

struct Shape {
  int x, y;
  KEEP Shape(int x, int y) : x(x), y(y) {}
  KEEP virtual ~Shape() { printf("shape %d\n", x); }
  virtual int64 area() const = 0;
  KEEP virtual void move(int dx, int dy) { x += dx, y -= dy; }
  KEEP int distance() const { return x * x + y * 3; }
};

struct Disc : Shape {
  double radius;
  KEEP Disc(double radius) : Shape(1, 2), radius(radius) {}
  KEEP int64 area() const override { return radius * radius * 3 + distance(); }
  KEEP void move(int, int) override { radius += 1; }
};

struct Named {
  const char *name;
  KEEP Named(const char *name) : name(name) {}
  KEEP virtual int print() { return printf("%s\n", name); }
  KEEP virtual void rename(const char *to) { name = to + 1; }
};

struct Label : Shape, Named {
  short width;
  KEEP Label(short width) : Shape(3, 4), Named("label"), width(width) {}
  KEEP int64 area() const override { return width * 7 + distance(); }
  KEEP int print() override { return printf("%s %d\n", name, width); }
  KEEP virtual void widen(short by) { width += by; }
};

namespace zoo {
struct Animal {
  int64 legs;
  KEEP Animal() : legs(4) {}
  KEEP virtual ~Animal() { printf("animal %lld\n", legs); }
  KEEP virtual int64 speed() { return legs * 5; }
};

struct Swimmer : virtual Animal {
  int64 fins;
  KEEP Swimmer() : fins(2) {}
  KEEP virtual int64 dive() { return fins * 11 + legs; }
};

struct Flyer : virtual Animal {
  int64 wings;
  KEEP Flyer() : wings(2) {}
  KEEP virtual int64 soar() { return wings * 13 - legs; }
};

struct Duck : Swimmer, Flyer {
  int64 feathers;
  KEEP Duck() : feathers(900) {}
  KEEP int64 speed() override { return feathers / 3; }
  KEEP int64 dive() override { return feathers - fins; }
};
} // namespace zoo

KEEP int64 measure(Shape *shape, int by) {
  shape->move(by, by + 1);
  return shape->area() + shape->distance();
}

KEEP int64 race(zoo::Animal *animal) {
#if defined(__GXX_RTTI) || defined(_CPPRTTI)
  if (auto *flyer = dynamic_cast<zoo::Flyer *>(animal)) return flyer->soar() + 1;
#endif
  return animal->speed() + 2;
}

KEEP int show(Label *label) {
  label->widen(2);
  return label->print() + 1;
}

int main(int argc, char **) {
  Label *label = new Label(argc);
  Shape *disc = new Disc(argc);
  Named named("plain");
  int64 sum = measure(label, argc) + measure(disc, 2) + show(label) + named.print();
  sum += race(new zoo::Duck) + race(new zoo::Swimmer) + race(new zoo::Flyer) + race(new zoo::Animal);
  delete disc;
  return printf("%lld\n", sum) < 0;
}
