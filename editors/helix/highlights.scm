
; Helix's names, where they differ. This goes after the grammar's own highlights.scm.

(module_name) @namespace
(field_expression value: (constructor) @namespace)
(type_variable) @type.parameter
(entry name: (label) @variable.other.member)
(field_pattern name: (label) @variable.other.member)
(field_type name: (label) @variable.other.member)
((constructor) @constant.builtin.boolean (#any-of? @constant.builtin.boolean "True" "False"))
(integer) @constant.numeric.integer
(float) @constant.numeric.float
(escape_sequence) @constant.character.escape
["if" "then" "else" "match"] @keyword.control.conditional
["module" "use" "as"] @keyword.control.import
