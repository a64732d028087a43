// Finds the end of a line where the grammar can use one, which is outside all brackets.

#include "tree_sitter/parser.h"

enum { LINE_END };

bool tree_sitter_tfsession_external_scanner_scan(void *state, TSLexer *lexer, const bool *valid) {
  if (!valid[LINE_END]) return false;
  while (lexer->lookahead == ' ' || lexer->lookahead == '\t' || lexer->lookahead == '\r') {
    lexer->advance(lexer, true);
  }
  lexer->result_symbol = LINE_END;
  return lexer->lookahead == '\n' || lexer->eof(lexer);
}

// The scanner keeps no state.
void *tree_sitter_tfsession_external_scanner_create(void) { return NULL; }
void tree_sitter_tfsession_external_scanner_destroy(void *state) {}
unsigned tree_sitter_tfsession_external_scanner_serialize(void *state, char *buffer) { return 0; }
void tree_sitter_tfsession_external_scanner_deserialize(void *state, const char *buffer, unsigned length) {}
