-module(hird_trace_tests).

-include_lib("eunit/include/eunit.hrl").

-define(PATH, "unit.trace").

write(Start, Events) ->
    {ok, Writer} = hird_trace_writer:open(?PATH, Start),
    Filled = lists:foldl(fun hird_trace_writer:add/2, Writer, Events),
    {ok, _} = hird_trace_writer:write(Filled, true).

reader() ->
    reader(replay).

reader(Kind) ->
    {ok, Reader} = hird_trace_reader:open(?PATH, Kind),
    Reader.

entries(Reader) ->
    case hird_trace_reader:next(Reader) of
        {eof, _, _} -> [];
        {Event, Offset, Rest} -> [{Event, Offset} | entries(Rest)]
    end.

events() -> [Event || {Event, _} <- entries(reader())].

%% Resumes as a run does that has left the trace at Event.
resume(Event, Events) ->
    {_, Offset} = lists:keyfind(Event, 1, entries(reader())),
    write({continue, hird_trace_reader:bytes(reader())}, [[resume, Offset] | Events]).

events_are_read_as_written_test() ->
    Events = [[0, spawn, 1, 'hird@ð'], [1, crash, 'Ask', {term, {error, <<"a b\n">>, []}}]],
    write({run, 0}, Events),
    ?assertEqual(Events, events()).

the_calls_of_one_process_share_a_line_test() ->
    write({run, 0}, [[0, calls, 1], [0, calls, 2], [1, calls, 1], [1, replied], [1, calls, 1]]),
    ?assertEqual([[0, calls, 3], [1, calls, 1], [1, replied], [1, calls, 1]], events()).

a_lone_main_leaves_no_trace_and_removes_a_stale_one_test() ->
    write({run, 0}, [[0, stop]]),
    write({run, 0}, [[0, calls, 5], [0, finish]]),
    ?assertEqual({error, missing}, hird_trace_reader:open(?PATH, replay)).

only_the_first_run_counts_test() ->
    write({run, 0}, [[0, stop]]),
    write({run, 120}, [[0, cut]]),
    ?assertEqual([[0, stop]], events()).

a_torn_line_is_ignored_and_then_cut_test() ->
    write({run, 0}, [[0, replied], [0, stop]]),
    ok = file:write_file(?PATH, "resume 1", [append]),
    ?assertEqual([[0, replied], [0, stop]], events()),
    resume([0, stop], [[0, cut]]),
    ?assertEqual([[0, replied], [0, cut]], events()).

each_resumption_replaces_what_it_left_test() ->
    write({run, 0}, [[0, calls, 2], [0, stop], [0, calls, 1], [0, finish]]),
    ?assertEqual({stopped, 2}, hird_trace_reader:survey(reader(resume))),
    resume([0, stop], [[skip, 2, 3], [1, calls, 4], [1, replied]]),
    resume([1, calls, 4], [[1, calls, 3]]),
    ?assertEqual([[0, calls, 2], [1, calls, 3]], events()),
    ?assertEqual(#{2 => 3}, hird_trace_reader:skips(reader())),
    ?assertEqual({unstopped, 5}, hird_trace_reader:survey(reader())).

a_call_that_ended_during_a_shutdown_still_counts_test() ->
    Untouched = [[2, take, 2], [2, calls, 1]],
    Touched = [[3, died, shutdown], [4, unanswered, shutdown], [5, take, 0]],
    write({run, 0}, [[0, stop]] ++ Touched ++ Untouched ++ [[5, calls, 1], [2, calls, 1]]),
    ?assertEqual(Untouched, [Event || {Event, _} <- entries(reader(resume))]),
    ?assertEqual({stopped, 1}, hird_trace_reader:survey(reader(resume))).

another_version_is_not_followed_test() ->
    ok = file:write_file(?PATH, "hird-trace 2 0\n0 finish\n"),
    ?assertEqual({error, unusable}, hird_trace_reader:open(?PATH, replay)).

a_damaged_line_is_no_event_test() ->
    ok = file:write_file(?PATH, <<"hird-trace 1 0\n0 calls 1x\n0 ", 255, "\n">>),
    ?assertEqual([[damaged], [damaged]], events()).

an_event_with_a_senseless_operand_is_damaged_test() ->
    Events = [
        [1, crash, 7, {term, {error, why, []}}],
        [1, crash, 'Ask', {term, {1, 2, 3}}],
        [1, crash, 'Ask', {term, {error, why, [no_frame]}}],
        [1, child, front, nobody],
        [1, unanswered, 7],
        [1, died, 7],
        [1, take, exit, 2, oddly]
    ],
    write({run, 0}, Events),
    ?assertEqual([[damaged] || _ <- Events], events()).

a_queue_gives_by_rank_or_by_key_test() ->
    Add = fun({Key, Rank}, Queue) -> hird_queue:add(Key, Rank, {Key, Rank}, Queue) end,
    Queue = lists:foldl(Add, hird_queue:new(), [{b, 1}, {a, 2}, {b, 3}]),
    ?assertEqual({1, b}, hird_queue:first(Queue)),
    {1, {b, 1}, Rest} = hird_queue:take(b, Queue),
    ?assertEqual({2, a}, hird_queue:first(Rest)),
    ?assertMatch({3, {b, 3}, _}, hird_queue:take(b, Rest)),
    ?assertEqual(none, hird_queue:take(c, Rest)).
