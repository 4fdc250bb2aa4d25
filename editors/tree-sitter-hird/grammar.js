// Follows hird_queries/syntax/grammar.peg. It accepts a little more than the compiler does, such
// as `a < b < c` or a name in mixed case: the language server explains those better than an
// error node can.

const PREC = {
  sequence: 1, or: 2, and: 3, compare: 4, pipe: 5, append: 6, add: 7, multiply: 8, negate: 9,
  postfix: 10,
};

const RESERVED = [
  "actor", "child", "crash", "effect", "else", "extern", "fn", "handle", "if", "in", "install",
  "let", "match", "module", "opaque", "panic", "pub", "reply", "request", "schedule", "self",
  "send", "spawn", "stand", "supervise", "supervisor", "then", "tool", "type", "use",
];

const ARROW = choice("→", "->");

const commas1 = (item) => seq(item, repeat(seq(",", item)), optional(","));
const enclosed = (open, item, close) => seq(open, optional(commas1(item)), close);
const tuple = (item) => seq("(", item, ",", optional(commas1(item)), ")");
const endingInRest = (open, item, rest, close) =>
  seq(open, repeat(seq(item, ",")), optional(choice(item, seq(rest, optional(",")))), close);

// The parser takes a name of either case wherever the case decides nothing.
const nameAs = ($, kind) => choice(alias($.identifier, kind), alias($._upper, kind));
const typeName = ($) => field("name", nameAs($, $.type_identifier));
const valueName = ($) => field("name", $._name);
const label = ($) => field("name", choice(
  alias(reserved("label", $.identifier), $.label),
  alias($._upper, $.label),
));
const shorthand = ($) => alias($.identifier, $.shorthand_field);
const constructorName = ($) => field("name", alias($._upper, $.constructor));
const subPatterns = ($) => enclosed("(", $._pattern, ")");
const row = ($) => optional(field("effects", $.effect_row));
const body = ($) => seq("=", field("body", $._expression));
const signature = ($) => seq(
  field("parameters", $.parameters),
  optional(seq(ARROW, field("result", $._type))),
  row($),
);

module.exports = grammar({
  name: "hird",

  externals: ($) => [$.block_comment, $.string_content, $._test_keyword, $._error_sentinel],
  extras: ($) => [/[ \t\n\r\f]/, $.line_comment, $.block_comment],
  word: ($) => $.identifier,
  reserved: { global: (_) => RESERVED, label: (_) => [] },
  supertypes: ($) => [$._declaration, $._expression, $._pattern],
  inline: ($) => [$._name, $._atom],

  rules: {
    source_file: ($) => seq(optional($.module_declaration), repeat($._declaration)),

    // Declarations

    module_declaration: ($) => seq(
      "module",
      field("name", nameAs($, $.module_name)),
      repeat(seq(".", field("name", nameAs($, $.module_name)))),
    ),

    _declaration: ($) => choice(
      $.use_declaration,
      $.function_declaration,
      $.type_declaration,
      $.alias_declaration,
      $.effect_declaration,
      $.effect_alias_declaration,
      $.tool_declaration,
      $.extern_declaration,
      $.extern_module_declaration,
      $.actor_declaration,
      $.supervisor_declaration,
      $.test_declaration,
    ),

    use_declaration: ($) => seq(
      "use",
      nameAs($, $.module_name),
      repeat(seq(".", nameAs($, $.module_name))),
      optional(choice(
        seq("as", field("alias", nameAs($, $.module_name))),
        seq(".", field("members", $.use_members)),
      )),
    ),
    use_members: ($) =>
      seq("{", commas1(choice($.identifier, alias($._upper, $.type_identifier))), "}"),

    function_declaration: ($) => seq(optional("pub"), "fn", valueName($), signature($), body($)),
    test_declaration: ($) =>
      seq(alias($._test_keyword, "test"), field("name", $._string), body($)),
    parameters: ($) => enclosed("(", $.parameter, ")"),
    parameter: ($) => seq(valueName($), ":", field("type", $._type)),

    type_declaration: ($) => seq(
      optional(seq("pub", optional("opaque"))),
      "type", typeName($), optional($.type_parameters), "=", $._variants,
    ),
    alias_declaration: ($) => seq(
      optional("pub"),
      "type", "alias", typeName($), optional($.type_parameters), "=", field("type", $._type),
    ),
    type_parameters: ($) => seq("<", commas1(nameAs($, $.type_variable)), ">"),
    _variants: ($) => seq(optional("|"), $.variant, repeat(seq("|", $.variant))),
    variant: ($) => seq(
      field("name", nameAs($, $.constructor)),
      optional(enclosed("(", $._type, ")")),
    ),

    effect_declaration: ($) => seq(
      optional("pub"), "effect",
      choice(typeName($), field("name", alias("alias", $.type_identifier))),
      optional($.type_parameters),
    ),
    effect_alias_declaration: ($) => seq(
      optional("pub"), "effect", "alias", typeName($), optional($.type_parameters),
      "=", field("effects", alias($._row_entries, $.effect_row)),
    ),
    tool_declaration: ($) => seq(
      optional("pub"), "tool", typeName($), optional($.type_parameters),
      ":", field("argument", $._simple_type), ARROW, field("result", $._type), row($),
    ),
    extern_declaration: ($) => seq(
      optional("pub"), "extern", "fn", valueName($), signature($),
      optional(seq("=", field("module", $._string), ":", field("function", $._string))),
    ),
    extern_module_declaration: ($) => seq("extern", "module", field("module", $._string)),

    actor_declaration: ($) =>
      seq(optional("pub"), "actor", typeName($), field("body", $.actor_body), row($)),
    actor_body: ($) =>
      enclosed("{", choice($.handler_member, $.function_member, $.type_member), "}"),
    handler_member: ($) => seq(
      "handle", field("message", $._pattern), ",", field("state", $._pattern), row($), body($),
    ),
    function_member: ($) => seq(
      field("name", nameAs($, $.label)), ":", "fn", field("parameters", $.parameters), row($),
      body($),
    ),
    type_member: ($) => seq(
      field("name", nameAs($, $.label)), ":", field("type", $._type),
      optional(seq("=", $._variants)),
    ),

    supervisor_declaration: ($) =>
      seq(optional("pub"), "supervisor", typeName($), field("body", $.supervisor_body)),
    supervisor_body: ($) => enclosed("{", $.entry, "}"),

    // Types

    _type: ($) => choice($._simple_type, $.function_type),
    // A row belongs to the nearest arrow before it.
    function_type: ($) => seq($._simple_type, repeat1($._arrow)),
    _arrow: ($) => prec.right(seq(ARROW, $._simple_type, row($))),
    _simple_type: ($) => choice(
      alias($.identifier, $.type_variable),
      $.named_type,
      $.unit,
      $.parenthesized_type,
      $.tuple_type,
      $.record_type,
    ),
    named_type: ($) => choice(
      seq(field("name", alias($._upper, $.type_identifier)), optional($.type_arguments)),
      seq(field("name", alias($.identifier, $.type_identifier)), $.type_arguments),
      seq($._qualifier, typeName($), optional($.type_arguments)),
    ),
    _qualifier: ($) => seq(field("module", nameAs($, $.module_name)), "."),
    type_arguments: ($) => seq("<", commas1(choice($._type, alias($._row_argument, $.effect_row))), ">"),
    parenthesized_type: ($) => seq("(", $._type, ")"),
    tuple_type: ($) => tuple($._type),
    record_type: ($) => enclosed("{", $.field_type, "}"),
    field_type: ($) => seq(label($), ":", field("type", $._type)),
    effect_row: ($) => seq("!", choice($._row_entries, seq("{", "..", "}"))),
    _row_entries: ($) => enclosed("{", $._type, "}"),
    // `{}` is the empty record, even where it stands for the empty row.
    _row_argument: ($) => seq("{", commas1($._type), "}"),

    // Expressions

    _expression: ($) => choice(
      $._atom,
      $.unit,
      $.parenthesized_expression,
      $.tuple,
      $.record,
      $.let_expression,
      $.if_expression,
      $.handle_expression,
      $.install_expression,
      $.match_expression,
      $.lambda,
      $.sequence,
      $.binary_expression,
      $.negation,
      $.call,
      $.application,
      $.field_expression,
      $.builtin_call,
    ),
    _atom: ($) => choice($.identifier, alias($._upper, $.constructor), $._literal, $.list),

    // These five reach as far to the right as they can, over `;` too.
    let_expression: ($) => prec.right(seq(
      "let", field("pattern", $._pattern), optional(seq(":", field("type", $._type))),
      "=", field("value", $._expression), "in", field("body", $._expression),
    )),
    if_expression: ($) => prec.right(seq(
      "if", field("condition", $._expression),
      "then", field("consequence", $._expression),
      "else", field("alternative", $._expression),
    )),
    handle_expression: ($) =>
      prec.right(seq("handle", $.handler_arms, "in", field("body", $._expression))),
    install_expression: ($) =>
      prec.right(seq("install", $.handler_arms, "in", field("body", $._expression))),
    lambda: ($) => prec.right(seq(
      choice("λ", "\\"), repeat1(field("parameter", $._parameter)), ARROW,
      field("body", $._expression),
    )),
    // A bare name is a variable here, whatever its case.
    _parameter: ($) => choice(
      $._name,
      alias($._constructor_parameter, $.constructor_pattern),
      $.unit,
      $.parenthesized_pattern,
      $.tuple_pattern,
      $.list_pattern,
      $.record_pattern,
    ),
    _constructor_parameter: ($) => prec.right(1, choice(
      seq(constructorName($), subPatterns($)),
      seq($._qualifier, constructorName($), optional(subPatterns($))),
    )),

    handler_arms: ($) => enclosed("{", $.handler_arm, "}"),
    handler_arm: ($) =>
      seq(field("effect", $._simple_type), ARROW, field("handler", $._expression)),
    match_expression: ($) => seq("match", field("value", $._expression), $.match_arms),
    match_arms: ($) => enclosed("{", $.match_arm, "}"),
    match_arm: ($) => seq(
      field("pattern", $._pattern), optional(seq("if", field("guard", $._expression))),
      ARROW, field("body", $._expression),
    ),

    sequence: ($) => prec.right(PREC.sequence, seq($._expression, ";", $._expression)),
    binary_expression: ($) => choice(...[
      [PREC.or, choice("∨", "||")],
      [PREC.and, choice("∧", "&&")],
      [PREC.compare, choice("==", "!=", "<", "<=", ">", ">=")],
      [PREC.pipe, "|>"],
      [PREC.append, "++"],
      [PREC.add, choice("+", "-")],
      [PREC.multiply, choice("*", "/", "%")],
    ].map(([level, operator]) => prec.left(level, seq(
      field("left", $._expression),
      field("operator", operator),
      field("right", $._expression),
    )))),
    negation: ($) => prec(PREC.negate, seq("-", $._expression)),

    call: ($) => prec(PREC.postfix, seq(field("function", $._expression), $.arguments)),
    arguments: ($) => enclosed("(", $._expression, ")"),
    field_expression: ($) => prec(PREC.postfix, seq(field("value", $._expression), ".", label($))),
    // `f x.y` is `f(x.y)`: a juxtaposed argument takes its fields with it.
    application: ($) => prec.left(PREC.postfix, seq(
      field("function", $._expression),
      field("argument", choice($._atom, alias($._atom_field, $.field_expression))),
    )),
    _atom_field: ($) => prec(PREC.postfix + 1, seq(
      field("value", choice($._atom, alias($._atom_field, $.field_expression))), ".", label($),
    )),
    // After `|>`, `crash!` needs no arguments.
    builtin_call: ($) => prec.right(seq(field("function", $.builtin), optional($.arguments))),
    builtin: (_) => choice(
      "child", "reply", "request", "schedule", "self", "send", "spawn", "stand", "supervise",
      seq(choice("crash", "panic"), "!"),
    ),

    parenthesized_expression: ($) => seq("(", $._expression, ")"),
    tuple: ($) => tuple($._expression),
    list: ($) => endingInRest("[", $._expression, $.spread, "]"),
    record: ($) => endingInRest("{", choice($.entry, shorthand($)), $.spread, "}"),
    entry: ($) => seq(label($), ":", field("value", $._expression)),
    spread: ($) => seq("..", $._expression),

    // Patterns

    _pattern: ($) => choice(
      $.identifier,
      $.wildcard,
      $._literal,
      $.negative_pattern,
      $.constructor_pattern,
      $.unit,
      $.parenthesized_pattern,
      $.tuple_pattern,
      $.list_pattern,
      $.record_pattern,
      $.or_pattern,
    ),
    wildcard: (_) => "_",
    negative_pattern: ($) => seq("-", choice($.integer, $.float)),
    constructor_pattern: ($) => seq(
      // `use M as _` makes even the wildcard a module's name.
      optional(choice($._qualifier, seq(field("module", alias("_", $.module_name)), "."))),
      constructorName($),
      optional(subPatterns($)),
    ),
    parenthesized_pattern: ($) => seq("(", $._pattern, ")"),
    tuple_pattern: ($) => tuple($._pattern),
    list_pattern: ($) => endingInRest("[", $._pattern, $.rest_pattern, "]"),
    rest_pattern: ($) => seq("..", $._pattern),
    record_pattern: ($) => endingInRest("{", choice($.field_pattern, shorthand($)), "..", "}"),
    field_pattern: ($) => seq(label($), ":", field("pattern", $._pattern)),
    or_pattern: ($) => prec.left(seq($._pattern, "|", $._pattern)),

    // Tokens

    unit: (_) => seq("(", ")"),
    _literal: ($) => choice($.integer, $.float, $._string),
    integer: (_) => /[0-9]+/,
    float: (_) => /[0-9]+\.[0-9]+/,
    _string: ($) => choice($.string, $.raw_string),
    string: ($) => seq(
      '"', repeat(choice($.string_content, $.escape_sequence, $.interpolation)),
      token.immediate('"'),
    ),
    interpolation: ($) => seq(token.immediate("\\{"), $._expression, "}"),
    escape_sequence: (_) =>
      token.immediate(/\\(["\\befnrt\n\r]|\r\n|x[0-9A-Fa-f]{2}|[xu]\{[0-9A-Fa-f]+\})/),
    raw_string: (_) => /"""("?"?[^"])*"""/,

    _name: ($) => choice($.identifier, alias($._upper, $.identifier)),
    identifier: (_) => /_*[a-z][A-Za-z0-9_]*|_+([0-9][A-Za-z0-9_]*)?/,
    _upper: (_) => /_*[A-Z][A-Za-z0-9_]*/,
    line_comment: (_) => /\/\/[^\r\n]*/,
  },
});
