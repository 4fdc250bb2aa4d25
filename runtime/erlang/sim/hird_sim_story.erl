%% The story of a schedule: who did what. It is put into words only if the test fails.
-module(hird_sim_story).

-export([new/0, add/2, observe/4, lines/1, name/2, waits/2]).
-export_type([story/0]).

-import(hird_processes, [find/2]).
-import(hird_show, [value/1]).

-include("../conductor/hird_conductor.hrl").

%% How many of the last entries are told. Earlier faults are told too.
-define(TOLD, 40).

-record(story, {
    roles = #{0 => main} :: #{hird_trace:id() => term()},
    %% Numbered, with the newest first.
    entries = [] :: [{pos_integer(), tuple()}],
    count = 0 :: non_neg_integer()
}).

-opaque story() :: #story{}.

-spec new() -> story().
new() ->
    #story{}.

-spec add(tuple(), story()) -> story().
add({time, _} = Entry, #story{entries = [{Count, {time, _}} | Earlier]} = S) ->
    S#story{entries = [{Count, Entry} | Earlier]};
add(Entry, #story{entries = Entries, count = Count} = S) ->
    Kept = if Count rem 1000 =:= 999 -> told(Entries); true -> Entries end,
    S#story{entries = [{Count + 1, Entry} | Kept], count = Count + 1}.

told(Entries) ->
    {Recent, Earlier} = lists:split(min(?TOLD, length(Entries)), Entries),
    Recent ++ [Entry || {_, {fault, _, _}} = Entry <- Earlier].

-spec observe(hird_trace:event(), Before :: #conductor{}, After :: #conductor{}, story()) ->
    story().
observe([Id, How, New, _], _, After, S) when How =:= spawn; How =:= supervise; How =:= start ->
    add({starts, Id, New}, introduce(New, After, S));
observe([Id, task, New, _], _, After, S) ->
    add({starts, Id, New}, introduce(New, After, S));
observe([Id, member, Parent | _], _, After, S) ->
    add({starts, Parent, Id}, introduce(Id, After, S));
observe([Id, take, Sender | _] = Event, Before, _, S) when is_integer(Sender) ->
    {Source, _} = hird_trace:split_message(tl(tl(Event))),
    {Message, _} = hird_queue:find(Source, (find(Id, Before))#process.mail),
    add({takes, Id, Message, Source}, S);
observe([Id, exit, _], Before, _, S) ->
    add({ends, Id, element(2, hird_processes:gate(Id, Before))}, S);
observe([Id, unanswered, timeout], _, _, S) ->
    add({says, Id, "gives up on its request: timeout"}, S);
observe([Id, died, expired | _], _, _, S) ->
    add({says, Id, "times out"}, S);
observe([Id, died, shutdown | _], _, _, S) ->
    add({says, Id, "is shut down"}, S);
observe([Id, gave_up], _, _, S) ->
    add({says, Id, "gives up"}, S);
observe(_, _, _, S) ->
    S.

introduce(Id, C, #story{roles = Roles} = S) ->
    S#story{roles = Roles#{Id => (find(Id, C))#process.role}}.

%% Words

-spec lines(story()) -> [binary()].
lines(#story{entries = Entries} = S) ->
    Tell = fun({Nth, Entry}, Last) ->
        Gap = [[<<"… "/utf8>>, hird_show:count(Nth - Last - 1, "step")] || Nth > Last + 1],
        {Gap ++ [line(Entry, S)], Nth}
    end,
    {Lines, _} = lists:mapfoldl(Tell, 0, lists:reverse(told(Entries))),
    [unicode:characters_to_binary(Line) || Line <- lists:append(Lines)].

line({time, Now}, _) -> ["time moves to ", integer_to_binary(Now), " ms"];
line({fault, Id, Fault}, S) -> ["fault: ", fault(Fault, name(Id, S))];
line(Entry, S) -> [name(element(2, Entry), S), $\s, deed(Entry, S)].

deed({says, _, Words}, _) -> Words;
deed({starts, _, New}, S) -> ["starts ", name(New, S)];
deed({takes, _, Message, [Sender]}, S) -> ["takes ", value(Message), " from ", name(Sender, S)];
deed({takes, _, Message, _}, _) -> ["takes ", value(Message), " from a timer"];
deed({misses, _, Message, To}, S) -> ["sends ", value(Message), " to the dead ", name(To, S)];
deed({replies, _, Value, Asker}, S) -> ["replies ", value(Value), " to ", name(Asker, S)];
deed({calls, _, Tool, ok}, _) -> ["calls ", Tool];
deed({calls, _, Tool, Args}, _) -> ["calls ", Tool, "(", value(Args), ")"];
deed({ends, _, stop}, _) -> "stops";
deed({ends, _, {returned, Value}}, _) -> ["returns ", value(Value)];
deed({ends, _, {raised, {_, _, Error, _}}}, _) -> ["raises ", value(Error)];
deed({ends, _, {crashed, _, Crash}}, _) -> ["crashes: ", first_line(hird_report:failure(Crash))];
deed({ends, _, {_, Text}}, _) -> ["crashes: ", first_line(Text)].

first_line(Text) ->
    hd(binary:split(Text, <<"\n">>)).

fault(kill, Who) -> [Who, " is killed"];
fault({Fault, Tool}, Who) -> ["the call of ", Tool, " by ", Who, $\s, fault(Fault)].

fault(crash) -> "crashes before it acts";
fault(lost) -> "acts, and then crashes";
fault(slow) -> "is slow to act";
fault(late) -> "acts, and is slow to return";
fault(twice) -> "runs twice".

-spec name(hird_trace:id(), story()) -> unicode:chardata().
name(Id, #story{roles = Roles}) ->
    Number = [$#, integer_to_binary(Id)],
    case map_get(Id, Roles) of
        main -> "the test";
        task -> ["task", Number];
        {supervisor, Sup} -> [declared(Sup), Number];
        {Actor, {'$member', _, _, Key}} -> [declared(Actor), "(", value(Key), ")", Number];
        {Actor, _} -> [declared(Actor), Number]
    end.

declared(Module) ->
    map_get(name, Module:'$module'()).

%% A line for each, to follow a message.
-spec waits([hird_sim_waits:wait()], story()) -> unicode:chardata().
waits(Waits, S) ->
    [["\n  ", name(Id, S), " waits for ", name(Other, S), why(Why)] || {Id, Why, Other} <- Waits].

why(answer) -> " to answer";
why(kept) -> ", which took the request and has not answered";
why(start) -> " to start";
why(child) -> " to name a child";
why(task) -> " to end".
