/*
 * A shop's stock list: the program that the examples and tests analyse.
 *
 *   gcc -O2 -g -ffile-prefix-map="$PWD"=. inventory.c -o inventory
 *   strip --remove-section=.note.gnu.build-id inventory -o inventory-stripped
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Keeps each function whole, with the parameters that it has here. */
#define SEPARATE __attribute__((noipa))
#define SHELF_COUNT 4

enum unit { UNIT_PIECES, UNIT_KILOGRAMS, UNIT_CRATES };

struct location {
  unsigned char shelf;
  int position;
};

struct supplier {
  short rating;
  const char *name;
  int delivery_days;
};

union amount {
  long pieces;
  double kilograms;
  struct {
    int count;
    int pieces_each;
  } crates;
};

struct item {
  int id;
  struct item *next;
  char name[20];
  enum unit unit;
  union amount amount;
  struct location location;
  unsigned is_fragile : 1;
  unsigned discount_percent : 7;
  double price;
  struct supplier *supplier;
};

typedef struct inventory {
  struct item *first;
  int item_count;
  void (*on_low_stock)(const struct item *item, double quantity);
  int items_on_shelf[SHELF_COUNT];
  double low_stock_level;
} inventory;

struct statistics {
  int lookups;
  long comparisons;
} statistics;

SEPARATE void *allocate(size_t size) {
  void *memory = calloc(1, size);
  if (!memory) {
    fputs("out of memory\n", stderr);
    exit(1);
  }
  return memory;
}

SEPARATE struct supplier *supplier_new(const char *name, short rating, int delivery_days) {
  struct supplier *supplier = allocate(sizeof *supplier);
  supplier->rating = rating;
  supplier->name = name;
  supplier->delivery_days = delivery_days;
  return supplier;
}

SEPARATE void location_assign(struct location *location, inventory *stock, int id) {
  location->shelf = id % SHELF_COUNT;
  location->position = stock->items_on_shelf[location->shelf]++;
}

SEPARATE struct item *inventory_add(inventory *stock, const char *name, enum unit unit, double price,
                                    struct supplier *supplier) {
  struct item *item = allocate(sizeof *item);
  item->id = ++stock->item_count;
  snprintf(item->name, sizeof item->name, "%s", name);
  item->unit = unit;
  item->price = price;
  item->supplier = supplier;
  location_assign(&item->location, stock, item->id);
  item->next = stock->first;
  stock->first = item;
  return item;
}

SEPARATE struct item *inventory_find(const inventory *stock, const char *name) {
  statistics.lookups++;
  for (struct item *item = stock->first; item; item = item->next) {
    statistics.comparisons++;
    if (strcmp(item->name, name) == 0) return item;
  }
  return NULL;
}

SEPARATE double item_quantity(const struct item *item) {
  switch (item->unit) {
  case UNIT_PIECES:
    return item->amount.pieces;
  case UNIT_KILOGRAMS:
    return item->amount.kilograms;
  case UNIT_CRATES:
    return item->amount.crates.count * item->amount.crates.pieces_each;
  }
  return 0;
}

SEPARATE double item_value(const struct item *item) {
  return item_quantity(item) * item->price * (100 - item->discount_percent) / 100;
}

SEPARATE void item_print(const struct item *item) {
  printf("%2d %-12s shelf %d/%d %8.2f%s\n", item->id, item->name, item->location.shelf,
         item->location.position, item_value(item), item->is_fragile ? " (fragile)" : "");
}

SEPARATE void reorder(const struct item *item, double quantity) {
  const struct supplier *supplier = item->supplier;
  printf("only %g of %s left: %s (rated %d) delivers in %d days\n", quantity, item->name, supplier->name,
         supplier->rating, supplier->delivery_days);
}

SEPARATE int inventory_check(const inventory *stock) {
  int low = 0;
  for (const struct item *item = stock->first; item; item = item->next) {
    double quantity = item_quantity(item);
    if (quantity < stock->low_stock_level) {
      stock->on_low_stock(item, quantity);
      low++;
    }
  }
  return low;
}

SEPARATE double inventory_report(const inventory *stock) {
  double total = 0;
  for (const struct item *item = stock->first; item; item = item->next) {
    item_print(item);
    total += item_value(item);
  }
  for (int shelf = 0; shelf < SHELF_COUNT; shelf++)
    printf("shelf %d holds %d of %d\n", shelf, stock->items_on_shelf[shelf], stock->item_count);
  return total;
}

SEPARATE void inventory_clear(inventory *stock) {
  while (stock->first) {
    struct item *item = stock->first;
    stock->first = item->next;
    stock->items_on_shelf[item->location.shelf]--;
    stock->item_count--;
    free(item);
  }
}

int main(int argc, char **argv) {
  inventory stock = {.on_low_stock = reorder, .low_stock_level = 10};
  struct supplier *mill = supplier_new("the mill", 4, 2);
  struct supplier *forge = supplier_new("the forge", -1, 14);

  inventory_add(&stock, "nails", UNIT_PIECES, 0.05, forge)->amount.pieces = 1200;
  inventory_add(&stock, "flour", UNIT_KILOGRAMS, 1.2, mill)->amount.kilograms = 7.5;
  struct item *lamps = inventory_add(&stock, "lamps", UNIT_CRATES, 18, forge);
  lamps->amount.crates.count = 3;
  lamps->amount.crates.pieces_each = 6;
  lamps->is_fragile = 1;

  for (int i = 1; i < argc; i++) {
    struct item *item = inventory_find(&stock, argv[i]);
    if (item)
      item->discount_percent = 25;
    else
      fprintf(stderr, "no item named %s\n", argv[i]);
  }

  printf("total %.2f\n", inventory_report(&stock));
  int low = inventory_check(&stock);
  printf("%d to reorder; %d lookups took %ld comparisons\n", low, statistics.lookups, statistics.comparisons);
  inventory_clear(&stock);
  free(mill);
  free(forge);
  return 0;
}
