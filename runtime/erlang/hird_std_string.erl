%% The primitives of Std.String.
-module(hird_std_string).
-export([length/1]).

length(Text) -> erlang:length(unicode:characters_to_list(Text)).
