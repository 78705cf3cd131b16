import { expect, test } from "vitest";
import { demangle } from "../../src/binary/demangle.ts";
import { run } from "../support/programs.ts";

const symbolsIn = (text, pattern) => [...new Set(text.match(pattern))];

/** The symbols whose text, with differences of style taken out, is not within the other program's. */
function disagreements(symbols, expected, restyle) {
  const plain = (text) => restyle(text).replaceAll(" ", "");
  return symbols.filter(
    (symbol, index) =>
      demangle(symbol) === symbol || !plain(expected[index]).includes(plain(demangle(symbol))),
  );
}

test("libstdc++'s exports, and templates as g++ and clang mangle them, read as c++filt reads them", () => {
  const source = `#include <functional>
    #include <map>
    #include <memory>
    struct A { int x; int get() const; };
    auto f(A &a, A &b) {
      std::swap(a, b);
      std::function<int(A)> g = [&](auto c) { return std::invoke(&A::get, c); };
      return std::map<int, std::shared_ptr<A>>{{1, std::make_shared<A>()}};
    }`;
  const library = run("g++", ["-print-file-name=libstdc++.so"]).trim();
  const listings = ["g++", "clang++"].map((name) =>
    run(name, "-std=c++17 -S -xc++ - -o -".split(" "), { input: source }),
  );
  const symbols = symbolsIn([run("nm", ["-D", library]), ...listings].join("\n"), /\b_Z[\w$]+/g);
  const expected = run("c++filt", ["--no-verbose"], { input: symbols.join("\n") }).split("\n");
  const restyle = (text) =>
    text
      .replace(/\[abi:\w+\]|basic_/g, "")
      .replace(/(string|stream)<char, std::char_traits<char>(, std::allocator<char>)? >/g, "$1");
  expect(symbols.filter((symbol) => /sr\d|srS/.test(symbol)).length).toBeGreaterThan(2);
  expect(disagreements(symbols, expected, restyle)).toEqual([]);
});

test("Microsoft's symbols read as llvm-undname reads them", () => {
  const source = `namespace geo {
      enum Unit { inch }; union Any { int i; }; struct Point { int x; };
      template <class T, int N> struct Row { static void fill(T (&)[N], Row *, Row &&) {} };
      template <class... T> void all(T...) {}
      class Shape { public:
        Shape(Unit, Any); ~Shape(); virtual double area(Point, const Point &) const &;
        static int count; operator bool(); Shape &operator<<=(long long); void *operator new[](unsigned long long);
        void pick(int Point::*, const char *const *, wchar_t, decltype(nullptr), ...) volatile;
      };
    }
    void use(geo::Shape *s, geo::Point (&points)[40]) {
      s = new geo::Shape[1]{{geo::inch, {}}}; s->~Shape(); s->Shape::area({}, {}); *s <<= geo::Shape::count + (bool)*s;
      s->pick(0, 0, 0, nullptr); geo::Row<geo::Point, 40>::fill(points, 0, {}); geo::all(); geo::all(s, 1.f, s);
    }`;
  const listing = run("clang++", "--target=x86_64-pc-windows-msvc -w -S -xc++ - -o -".split(" "), {
    input: source,
  });
  const symbols = symbolsIn(listing, /(?<=")\?(?!\?_[7RG]|dtor)[^"]+/g);
  const expected = run("llvm-undname", symbols)
    .split("\n\n")
    .map((pair) => pair.split("\n")[1]);
  const restyle = (text) =>
    text
      .replace(/\b(class|struct|enum|union) /g, "")
      .replaceAll("__int64", "long long")
      .replaceAll("(void)", "()");
  expect(symbols.length).toBeGreaterThan(10);
  expect(disagreements(symbols, expected, restyle)).toEqual([]);
});
