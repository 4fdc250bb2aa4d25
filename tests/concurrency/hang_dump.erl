%% Writes `erl_crash.dump' and halts when standard input closes, to show where a run has hung.
-module(hang_dump).
-export([start/0]).

start() ->
    spawn(fun() ->
        Input = open_port({fd, 0, 0}, [in, eof]),
        receive {Input, eof} -> halt("hung") end
    end).
