// Handlers of every shape. It includes no header, so that it builds for any target.
#ifdef _WIN32
#define KEEP extern "C" __declspec(dllexport) __attribute__((noinline))
#else
#define KEEP extern "C" __attribute__((noinline))
#endif

struct Jam { int code; };
struct Base { virtual ~Base() {} virtual int size() const { return 1; } };
struct Left : virtual Base { int left = 2; };
struct Right : virtual Base { int right = 3; };
struct Diamond : Left, Right { int size() const override { return left + right; } };
namespace paper { template <class First, int count> struct Torn { First pieces[count]; }; }

volatile int sink;
KEEP void note(int n) noexcept { sink = n; }
KEEP void release(int *held) noexcept { sink = *held; }
struct Guard { int held; ~Guard() { release(&held); } };

KEEP int work(int n) {
  if (n == 1) throw Jam{7};
  if (n == 2) throw Diamond();
  if (n == 3) throw paper::Torn<char, 2>{{1, 2}};
  if (n == 4) throw 44;
  if (n == 5) throw "text";
  return sink = n + 100;
}

KEEP int only_cleans(int n) {
  Guard first{n};
  int one = work(n);
  Guard second{one};
  return work(n + 1) + one;
}

KEEP int two_types(int n) {
  try {
    work(n);
  } catch (const Jam &jam) {
    return jam.code;
  } catch (const Base &base) {
    return base.size();
  }
  return 0;
}

KEEP int nested(int n) {
  try {
    work(n - 20);
    try {
      Guard guard{n};
      work(n - 10);
    } catch (Jam &jam) {
      note(501);
      work(n - 7);
    }
    work(n);
  } catch (Left &left) {
    note(502);
    return left.left;
  } catch (int number) {
    return number;
  } catch (...) {
    note(503);
  }
  return work(n + 30);
}

KEEP int progress(int n) {
  int done = 0;
  try {
    done += work(n);
    done *= work(n - 1);
    done -= work(n - 6);
  } catch (...) {
    note(done);
  }
  return done;
}

KEEP int each_alone(int n) {
  int total = 0;
  for (int i = 0; i < n; i++) {
    try {
      total += work(i);
    } catch (paper::Torn<char, 2> &torn) {
      total += torn.pieces[1];
    } catch (const char *) {
      break;
    } catch (...) {
      total++;
    }
  }
  return total;
}

KEEP int whole_loop(int n) {
  int i = n;
  try {
    while (work(i) != 100) i--;
  } catch (...) {
    note(i);
    throw;
  }
  return i;
}

KEEP int inside_handler(int n) {
  try {
    work(n);
  } catch (Jam &jam) {
    try {
      work(n + 1);
    } catch (Right &right) {
      return jam.code + right.right;
    }
    note(504);
  }
  return 9;
}

KEEP int own_throw(int n) {
  try {
    if (n > 6) throw Jam{n};
    note(505);
  } catch (Jam &jam) {
    return jam.code;
  }
  return work(n);
}

KEEP int in_turn(int n) {
  try { work(n); } catch (Jam &) { note(506); }
  int between = work(n + 2);
  try { work(n - 1); } catch (Diamond &) { note(507); }
  return between;
}

KEEP int never_throws(int n) noexcept { return work(n) + 1; }

int main(int count, char **) {
  return only_cleans(count) + two_types(count) + nested(count) + progress(count) + each_alone(count) +
         whole_loop(count) + inside_handler(count) + own_throw(count) + in_turn(count) + never_throws(count);
}
