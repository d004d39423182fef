#include <stdbool.h>
#include <stdint.h>

// Nodes below this depth are left out, which bounds every extractor's recursion.
#define MAX_DEPTH 500

typedef struct {
  uint32_t context[4];
  const void *id;
  const void *tree;
} TSNode;

typedef struct {
  uint32_t start, end;
  uint32_t after;  // the first node that is not inside this one
  uint16_t symbol, field;
} FlatNode;

uint32_t flat_capacity(const TSNode *root);

// Writes the tree in pre-order, without the dropped symbols, and returns how many nodes it wrote.
uint32_t flatten(const TSNode *root, const bool *dropped, uint16_t symbols, FlatNode *out);
