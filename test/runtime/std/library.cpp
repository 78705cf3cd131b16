// Each function inlines one operation of the standard library. They are `extern "C"`, so that no symbol gives a type.
#include <cstdio>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#define APART extern "C" __attribute__((noinline))

struct Point {
  int x, y, z;
};

struct Book {
  long id = 0;
  std::string title;
  std::vector<Point> marks;
  std::shared_ptr<Point> last;
  std::map<int, int> pages;
  std::list<int> notes;
  std::unordered_map<int, int> index;
};

APART Book *open_book() { return new Book; }
APART void close_book(Book *book) { delete book; }
APART void show(const std::string &text) { puts(text.c_str()); }
APART long count_marks(Book *book) { return book->marks.size() + book->id; }
APART long measure(Book *book) { return book->title.size() + *book->title.c_str(); }
APART void keep(Book *book, std::shared_ptr<Point> point) { book->last.swap(point); }

APART void greet(const char *name) {
  std::string text(name);
  show(text);
  show(text + ", and welcome");
  show("a literal of some length");
  show("short");
}

APART std::string exclaim(std::string &&text) {
  text.append("!");
  return std::move(text);
}

APART void fill(Book *book, int count) {
  book->title.append(count, 'x');
  for (int i = 0; i < count; i++) {
    book->marks.push_back({i, i, i});
    book->pages[i] = i;
    book->notes.push_back(i);
    book->index[i] = i;
  }
}

APART void share(Book *book, const std::shared_ptr<Point> &point) {
  keep(book, point);
  printf("%ld\n", point.use_count());
}

int main() {
  auto point = std::shared_ptr<Point>(new Point, [](Point *p) { puts("freed"), delete p; });
  for (int count : {2, 40}) {
    Book *book = open_book();
    fill(book, count);
    share(book, point);
    greet(exclaim(std::string(book->title)).c_str());
    printf("%ld %ld\n", count_marks(book), measure(book));
    close_book(book);
  }
}
