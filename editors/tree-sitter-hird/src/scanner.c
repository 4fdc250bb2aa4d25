// The tokens that a regular expression cannot give: block comments, which nest, and the text of
// a string, in which `/*` and `//` open no comment.

#include "tree_sitter/parser.h"

// In the order of `externals` in grammar.js. No rule takes the sentinel, so it is valid only
// during error recovery, when every token is.
enum Token { BLOCK_COMMENT, STRING_CONTENT, ERROR_SENTINEL };

static bool is_line_end(int32_t c) { return c == '\n' || c == '\r'; }

static bool is_space(int32_t c) { return c == ' ' || c == '\t' || c == '\f' || is_line_end(c); }

static bool take(TSLexer *lexer, int32_t c) {
  if (lexer->lookahead != c) return false;
  lexer->advance(lexer, false);
  return true;
}

static bool scan_string_content(TSLexer *lexer) {
  bool found = false;
  while (!lexer->eof(lexer) && lexer->lookahead != '"' && lexer->lookahead != '\\' &&
         !is_line_end(lexer->lookahead)) {
    lexer->advance(lexer, false);
    found = true;
  }
  lexer->result_symbol = STRING_CONTENT;
  return found;
}

// A comment that never closes takes the rest of the file, as it does in the compiler.
static bool scan_block_comment(TSLexer *lexer) {
  while (is_space(lexer->lookahead)) lexer->advance(lexer, true);
  if (!take(lexer, '/') || !take(lexer, '*')) return false;
  for (unsigned depth = 1; depth > 0 && !lexer->eof(lexer);) {
    if (take(lexer, '/')) {
      if (take(lexer, '*')) depth++;
    } else if (take(lexer, '*')) {
      if (take(lexer, '/')) depth--;
    } else {
      lexer->advance(lexer, false);
    }
  }
  lexer->result_symbol = BLOCK_COMMENT;
  return true;
}

bool tree_sitter_hird_external_scanner_scan(void *state, TSLexer *lexer, const bool *valid) {
  if (valid[STRING_CONTENT] && !valid[ERROR_SENTINEL]) return scan_string_content(lexer);
  return valid[BLOCK_COMMENT] && scan_block_comment(lexer);
}

// The scanner keeps no state.
void *tree_sitter_hird_external_scanner_create(void) { return NULL; }
void tree_sitter_hird_external_scanner_destroy(void *state) {}
unsigned tree_sitter_hird_external_scanner_serialize(void *state, char *buffer) { return 0; }
void tree_sitter_hird_external_scanner_deserialize(void *state, const char *from, unsigned size) {}
