#include <stdbool.h>
#include <stdint.h>

#include "flatten.h"

// The part of tree-sitter's api.h that is used here. The functions are linked
// from the binding's package, whose headers cgo cannot reach.
typedef struct {
  const void *tree;
  const void *id;
  uint32_t context[3];
} TSTreeCursor;

TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
uint32_t ts_node_descendant_count(TSNode);

uint32_t flat_capacity(const TSNode *root) { return ts_node_descendant_count(*root); }

uint32_t flatten(const TSNode *root, const bool *dropped, uint16_t symbols, FlatNode *out) {
  TSTreeCursor cursor = ts_tree_cursor_new(*root);
  uint32_t open[MAX_DEPTH], depth = 0, count = 0;
  for (;;) {
    TSNode node = ts_tree_cursor_current_node(&cursor);
    uint16_t symbol = ts_node_symbol(node);
    if (symbol > symbols) symbol = symbols;  // an error
    if (!dropped[symbol]) {
      uint16_t field = ts_tree_cursor_current_field_id(&cursor);
      out[count] = (FlatNode){ts_node_start_byte(node), ts_node_end_byte(node), count + 1, symbol, field};
      count++;
      if (depth < MAX_DEPTH && ts_tree_cursor_goto_first_child(&cursor)) {
        open[depth++] = count - 1;
        continue;
      }
    }
    while (!ts_tree_cursor_goto_next_sibling(&cursor)) {
      if (depth == 0) {
        ts_tree_cursor_delete(&cursor);
        return count;
      }
      ts_tree_cursor_goto_parent(&cursor);
      out[open[--depth]].after = count;
    }
  }
}
