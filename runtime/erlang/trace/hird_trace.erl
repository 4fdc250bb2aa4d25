%% The trace as a process sees it: its own number, and the events that it adds. See docs/trace.md.
%%
%% A process with no number is not traced, and every function here then does nothing.
-module(hird_trace).

-export([path/1, open/2, format_error/1, begin_main/0, id/0, adopt/1, alone/0, accompany/0, serial/0]).
-export([event/1, starting/2, started/1, signed/1, class/1]).
-export_type([id/0, event/0]).

-include_lib("kernel/include/file.hrl").

-type id() :: non_neg_integer().
%% The words of one line: integers, atoms and `{term, Any}'.
-type event() :: [integer() | atom() | {term, term()}].

-spec path(file:filename()) -> file:filename().
path(Log) ->
    Log ++ ".trace".

%% A trace is read out of order, so it cannot be a pipe, and opening one would wait for ever.
-spec open(file:filename(), [term()]) -> {ok, file:io_device()} | {error, term()}.
open(Path, Modes) ->
    case file:read_file_info(Path, [raw]) of
        {ok, #file_info{type = other}} -> {error, espipe};
        _ -> file:open(Path, [raw, binary | Modes])
    end.

-spec format_error(term()) -> string().
format_error(espipe) -> "it is a pipe or a socket, not a file";
format_error(Reason) -> file:format_error(Reason).

-spec begin_main() -> ok.
begin_main() ->
    persistent_term:put(?MODULE, atomics:new(1, [])),
    put(hird_alone, true),
    adopt(0).

-spec id() -> id() | undefined.
id() ->
    get(hird_id).

-spec adopt(id() | undefined) -> ok.
adopt(undefined) -> ok;
adopt(Id) -> put(hird_id, Id), ok.

%% Whether this is `main', which has started no process yet. Nothing can race with it.
-spec alone() -> boolean().
alone() ->
    get(hird_alone) =:= true.

-spec accompany() -> ok.
accompany() ->
    erase(hird_alone) =:= true andalso hird_registry:forget(),
    ok.

%% Numbers the timers and `install' blocks of this process.
-spec serial() -> pos_integer().
serial() ->
    Next = case get(hird_serial) of undefined -> 1; Last -> Last + 1 end,
    put(hird_serial, Next),
    Next.

%% Call this after the event's causes and before its consequences: that orders the trace.
-spec event(event()) -> ok.
event(Words) ->
    case id() of
        undefined -> ok;
        Id -> hird_audit:trace([Id | Words])
    end.

%% Gives a number to the process that the caller is about to start.
-spec starting(spawn | supervise | start, atom()) -> id() | undefined.
starting(How, Name) ->
    case id() of
        undefined ->
            undefined;
        _ ->
            accompany(),
            New = atomics:add_get(persistent_term:get(?MODULE), 1, 1),
            event([How, New, Name]),
            New
    end.

%% Passes on the result of that start.
-spec started(Result) -> Result when Result :: {ok, pid()} | {error, term()}.
started({ok, _} = Result) -> event([started]), Result;
started(Result) -> event([failed]), Result.

%% The message with its sender, for the taker to trace.
-spec signed(term()) -> term().
signed(Message) ->
    case id() of
        undefined -> Message;
        Id -> {'$hird', [Id], Message}
    end.

%% An exit reason without the program's data.
-spec class(term()) -> normal | shutdown | crashed.
class(normal) -> normal;
class(shutdown) -> shutdown;
class({shutdown, _}) -> shutdown;
class(_) -> crashed.
