; For nvim-treesitter. What follows `in` or `;` stays in line with what came before.

[
  (function_declaration)
  (test_declaration)
  (type_declaration)
  (alias_declaration)
  (effect_alias_declaration)
  (tool_declaration)
  (actor_body)
  (supervisor_body)
  (handler_member)
  (function_member)
  (type_member)
  (match_arms)
  (match_arm)
  (handler_arms)
  (handler_arm)
  (use_members)
  (parameters)
  (arguments)
  (effect_row)
  (record_type)
  (record)
  (record_pattern)
  (list)
  (tuple)
  (parenthesized_expression)
] @indent.begin

[")" "]" "}"] @indent.branch @indent.end

[(block_comment) (raw_string) (ERROR)] @indent.auto
