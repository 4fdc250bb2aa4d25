%% Errors, which Hirð code catches by type, and crashes, which it cannot catch.
%%
%% An error in flight is `throw({hird_raise, TypeKey, Value, At})'. A crash is a plain Erlang error
%% whose first stack frame holds the Hirð position, so that the reason stays the documented term.
-module(hird_error).

-export([raise/3, catching/3, crash/2, crash/3, frame/2, cause/1, uncaught/3]).
-export([divide/3, remainder/3, divide_floats/3]).
-export_type([at/0, type_key/0]).

-type at() :: {File :: binary(), Line :: pos_integer()}.
-type type_key() :: binary().

-spec raise(type_key(), term(), at()) -> no_return().
raise(Type, Value, At) ->
    throw({hird_raise, Type, Value, At}).

%% Runs Body. An arm runs outside it, as a tail call, so a retry loop uses no stack.
-spec catching([{type_key(), fun((term(), map()) -> T)}], map(), fun(() -> T)) -> T.
catching(Arms, Outer, Body) ->
    try
        Body()
    catch
        throw:{hird_raise, Type, Value, At} ->
            case lists:keyfind(Type, 1, lists:reverse(Arms)) of
                {_, Arm} -> Arm(Value, Outer);
                false -> raise(Type, Value, At)
            end
    end.

-spec crash(term(), at()) -> no_return().
crash(Reason, At) ->
    crash(Reason, At, #{}).

%% Cause holds what the report needs and the reason has no room for.
-spec crash(term(), at(), map()) -> no_return().
crash(Reason, At, Cause) ->
    erlang:raise(error, Reason, [frame(At, Cause)]).

-spec frame(at(), map()) -> tuple().
frame({File, Line}, Cause) ->
    Location = [{file, unicode:characters_to_list(File)}, {line, Line}],
    {?MODULE, crash, 2, Location ++ [{error_info, #{cause => Cause}}]}.

%% What `frame/2' was given, if it made the stack's first frame.
-spec cause(list()) -> map().
cause([{?MODULE, crash, _, Location} | _]) ->
    case lists:keyfind(error_info, 1, Location) of
        {_, #{cause := Cause}} -> Cause;
        _ -> #{}
    end;
cause(_) ->
    #{}.

%% The exit reason of a process that an exception ends. It is abnormal even for `exit(normal)'.
-spec uncaught(error | exit | throw, term(), list()) -> {term(), list()}.
uncaught(throw, {hird_raise, Type, Value, At}, _) ->
    {{uncaught_error, Type, Value}, [frame(At, #{})]};
uncaught(throw, Thrown, Stack) ->
    {{nocatch, Thrown}, Stack};
uncaught(_, Reason, Stack) ->
    {Reason, Stack}.

-spec divide(integer(), integer(), at()) -> integer().
divide(_, 0, At) -> crash(division_by_zero, At);
divide(A, B, _) -> A div B.

-spec remainder(integer(), integer(), at()) -> integer().
remainder(_, 0, At) -> crash(division_by_zero, At);
remainder(A, B, _) -> A rem B.

-spec divide_floats(float(), float(), at()) -> float().
divide_floats(_, B, At) when B == 0 ->
    crash(division_by_zero, At);
divide_floats(A, B, At) ->
    try
        A / B
    catch
        error:badarith -> crash(badarith, At)
    end.
