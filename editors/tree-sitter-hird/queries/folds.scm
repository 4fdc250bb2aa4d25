[
  (function_declaration)
  (test_declaration)
  (type_declaration)
  (alias_declaration)
  (effect_alias_declaration)
  (tool_declaration)
  (actor_declaration)
  (supervisor_declaration)
  (handler_member)
  (function_member)
  (match_expression)
  (handler_arms)
  (record)
  (list)
  (raw_string)
  (block_comment)
] @fold

(use_declaration)+ @fold
