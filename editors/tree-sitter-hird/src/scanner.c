// The tokens that a regular expression cannot give: block comments, which nest, and the text of
// a string, in which `/*` and `//` open no comment. And the word `test` where it opens a
// declaration, which takes a look past the name that follows.

#include "tree_sitter/parser.h"

// In the order of `externals` in grammar.js. No rule takes the sentinel, so it is valid only
// during error recovery, when every token is.
enum Token { BLOCK_COMMENT, STRING_CONTENT, TEST_KEYWORD, ERROR_SENTINEL };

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
static void finish_block_comment(TSLexer *lexer) {
  for (unsigned depth = 1; depth > 0 && !lexer->eof(lexer);) {
    if (take(lexer, '/')) {
      if (take(lexer, '*')) depth++;
    } else if (take(lexer, '*')) {
      if (take(lexer, '/')) depth--;
    } else {
      lexer->advance(lexer, false);
    }
  }
}

static bool scan_block_comment(TSLexer *lexer) {
  if (!take(lexer, '/') || !take(lexer, '*')) return false;
  finish_block_comment(lexer);
  lexer->result_symbol = BLOCK_COMMENT;
  return true;
}

// Passes spaces and comments. False at a `/` that opens no comment.
static bool pass_gap(TSLexer *lexer) {
  for (;;) {
    while (is_space(lexer->lookahead)) lexer->advance(lexer, false);
    if (!take(lexer, '/')) return true;
    if (lexer->lookahead == '/') {
      while (!lexer->eof(lexer) && !is_line_end(lexer->lookahead)) lexer->advance(lexer, false);
    } else if (take(lexer, '*')) {
      finish_block_comment(lexer);
    } else {
      return false;
    }
  }
}

static bool pass_string(TSLexer *lexer) {
  if (!take(lexer, '"')) return false;
  if (take(lexer, '"')) {
    if (!take(lexer, '"')) return true;
    for (int quotes = 0; quotes < 3 && !lexer->eof(lexer); lexer->advance(lexer, false)) {
      quotes = lexer->lookahead == '"' ? quotes + 1 : 0;
    }
    return true;
  }
  while (!take(lexer, '"')) {
    if (lexer->eof(lexer) || is_line_end(lexer->lookahead)) return false;
    take(lexer, '\\');
    lexer->advance(lexer, false);
  }
  return true;
}

// Without a string and `=` after it, `test` is an ordinary name.
static bool scan_test_keyword(TSLexer *lexer) {
  if (!take(lexer, 't') || !take(lexer, 'e') || !take(lexer, 's') || !take(lexer, 't')) return false;
  lexer->mark_end(lexer);
  lexer->result_symbol = TEST_KEYWORD;
  return pass_gap(lexer) && pass_string(lexer) && pass_gap(lexer) && take(lexer, '=') &&
         lexer->lookahead != '=';
}

bool tree_sitter_hird_external_scanner_scan(void *state, TSLexer *lexer, const bool *valid) {
  if (valid[STRING_CONTENT] && !valid[ERROR_SENTINEL]) return scan_string_content(lexer);
  while (is_space(lexer->lookahead)) lexer->advance(lexer, true);
  if (lexer->lookahead == 't') return valid[TEST_KEYWORD] && scan_test_keyword(lexer);
  return valid[BLOCK_COMMENT] && scan_block_comment(lexer);
}

// The scanner keeps no state.
void *tree_sitter_hird_external_scanner_create(void) { return NULL; }
void tree_sitter_hird_external_scanner_destroy(void *state) {}
unsigned tree_sitter_hird_external_scanner_serialize(void *state, char *buffer) { return 0; }
void tree_sitter_hird_external_scanner_deserialize(void *state, const char *from, unsigned size) {}
