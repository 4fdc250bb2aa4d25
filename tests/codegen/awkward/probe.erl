-module(probe).
-export([stack_words/1, count/1]).

stack_words(ok) ->
    {stack_size, Words} = process_info(self(), stack_size),
    Words.

count(ok) ->
    Count = case get(count) of undefined -> 1; Last -> Last + 1 end,
    put(count, Count),
    Count.
