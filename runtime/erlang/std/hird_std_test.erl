%% The primitives of Std.Test.
-module(hird_std_test).

-export([unequal/4, fail/2, settle/1, advance/2, calls/2, counter/1, count/2, idle/1]).
-export([testing/2, detached/2, target/1]).

-type place() :: {some, hird_error:at()} | none.
-type work(Result) :: fun((ok, hird_tool:handlers()) -> Result).

-spec unequal(term(), Value, Value, place()) -> no_return().
unequal({function, [Shape | _], _, _}, Got, Want, Place) ->
    {Message, Detail} = hird_sim_diff:describe(Got, Want, Shape),
    hird_sim_calls:fail(Message, at(Place), Detail).

-spec fail(binary(), place()) -> no_return().
fail(Message, Place) ->
    hird_sim_calls:fail(Message, at(Place), none).

at({some, At}) -> At;
at(none) -> none.

-spec settle(hird_tool:handlers()) -> ok.
settle(_) ->
    hird_sim_calls:settle().

-spec advance(integer(), hird_tool:handlers()) -> ok.
advance(Ms, _) ->
    hird_sim_calls:advance(Ms).

-spec calls(fun((Args, hird_tool:handlers()) -> term()), hird_tool:handlers()) -> [Args].
calls(Tool, _) ->
    hird_sim_calls:calls(Tool).

-spec counter(hird_tool:handlers()) -> non_neg_integer().
counter(_) ->
    hird_sim_calls:count(fresh).

-spec count(term(), hird_tool:handlers()) -> non_neg_integer().
count(Key, _) ->
    hird_sim_calls:count({script, Key}).

-spec idle(hird_tool:handlers()) -> no_return().
idle(_) ->
    hird_sim_calls:idle().

-spec testing(work(Result), hird_tool:handlers()) -> Result.
testing(Work, Handlers) ->
    Work(ok, Handlers).

-spec detached(work(Result), hird_tool:handlers()) -> work(Result).
detached(Work, Handlers) ->
    fun(ok, _) -> Work(ok, Handlers) end.

%% A request's path and query, decoded.
-spec target(binary()) -> {binary(), [{binary(), binary()}]}.
target(Target) ->
    [Path | Rest] = binary:split(Target, <<"?">>),
    Decoded = try uri_string:percent_decode(Path) catch throw:_ -> malformed end,
    case uri_string:dissect_query(iolist_to_binary(Rest)) of
        Query when is_list(Query), is_binary(Decoded) ->
            {Decoded, [{Name, query_value(Value)} || {Name, Value} <- Query]};
        _ ->
            fail(<<"the target ", Target/binary, " is not percent-encoded UTF-8">>, none)
    end.

query_value(true) -> <<>>;
query_value(Value) -> Value.
