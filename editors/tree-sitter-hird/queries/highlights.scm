; Neovim's capture names. Of two patterns for one node the later wins, so general ones come first.

[(identifier) (shorthand_field)] @variable
(wildcard) @variable.builtin
(label) @variable.member
(constructor) @constructor
(module_name) @module
[(type_identifier) (type_variable)] @type

(parameter name: (identifier) @variable.parameter)
(lambda parameter: (identifier) @variable.parameter)

(function_declaration name: (identifier) @function)
(extern_declaration name: (identifier) @function)
(function_member name: (label) @function)
(use_members (identifier) @function)
(call function: (identifier) @function.call)
(call function: (field_expression name: (label) @function.call))
(application function: (identifier) @function.call)
(binary_expression operator: "|>" right: (identifier) @function.call)
(binary_expression operator: "|>" right: (field_expression name: (label) @function.call))
((call function: (identifier) @function.builtin) (#eq? @function.builtin "clock"))

(field_expression value: (constructor) @module)
((field_expression value: (constructor) name: (label) @constructor)
  (#match? @constructor "^_*[A-Z]"))
((constructor) @boolean (#any-of? @boolean "True" "False"))

(integer) @number
(float) @number.float
[(string) (raw_string)] @string
(escape_sequence) @string.escape
[(line_comment) (block_comment)] @comment

["let" "in" "handle" "install"] @keyword
["if" "then" "else" "match"] @keyword.conditional
["fn" "λ" "\\"] @keyword.function
["module" "use" "as"] @keyword.import
["pub" "opaque" "extern"] @keyword.modifier
"test" @keyword.function
["type" "alias" "effect" "tool" "actor" "supervisor"] @keyword.type

[
  "→" "->" "=" "!" "|" "|>" ".." "∨" "||" "∧" "&&"
  "==" "!=" "<" "<=" ">" ">=" "++" "+" "-" "*" "/" "%"
] @operator
["," ";" ":" "."] @punctuation.delimiter
["(" ")" "[" "]" "{" "}"] @punctuation.bracket
(type_arguments ["<" ">"] @punctuation.bracket)
(type_parameters ["<" ">"] @punctuation.bracket)
(interpolation ["\\{" "}"] @punctuation.special)

(builtin) @function.builtin
(builtin "!" @function.builtin)
