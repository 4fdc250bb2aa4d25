-module(hird_trace_tests).

-include_lib("eunit/include/eunit.hrl").

-define(PATH, "unit.trace").

write(Start, Events) ->
    {ok, Writer} = hird_trace_writer:open(?PATH, Start),
    {ok, _} = hird_trace_writer:write(lists:foldl(fun add/2, Writer, Events)).

add({call, Owner, Time, Micros}, Writer) -> hird_trace_writer:call(Owner, Time, Micros, Writer);
add(Event, Writer) -> hird_trace_writer:add(Event, Writer).

reader() ->
    {ok, Reader} = hird_trace_reader:open(?PATH),
    Reader.

entries(Reader) ->
    case hird_trace_reader:next(Reader) of
        {eof, _, _} -> [];
        {Event, Offset, Rest} -> [{Event, Offset} | entries(Rest)]
    end.

events() -> events(reader()).

events(Reader) -> [Event || {Event, _} <- entries(Reader)].

offset(Event) -> element(2, lists:keyfind(Event, 1, entries(reader()))).

append(Events) ->
    write({continue, map_get(bytes, hird_trace_reader:marks(reader())), true}, Events).

%% The events that count once the first stop is taken back, and the records that do not.
without_stop(Version) ->
    #{stop := Place} = hird_survey:of_trace(reader(), 1000),
    #{lines := Lines, records := Records} = hird_take_back:stop(Place, Version),
    {events(hird_trace_reader:undo(Lines, reader())), Records}.

events_are_read_as_written_test() ->
    Events = [[0, spawn, 1, 'hird@ð'], [1, crash, 'Ask', {term, {error, <<"a b\n">>, []}}]],
    write({run, 0}, Events),
    ?assertEqual(Events, events()).

the_calls_of_one_process_share_a_line_test() ->
    write({run, 0}, [{call, 0, 70, 5}, {call, 0, 71, 6}, {call, 1, 72, 7}, [1, replied, 0]]),
    {ok, Text} = file:read_file(?PATH),
    ?assertMatch(
        <<"hird-trace 2 0\nlog ", _:32/binary, "\n0 calls 2 70 5 6\n1 calls 1 72 7\n", _/binary>>,
        Text
    ),
    ?assertEqual([[0, calls, 2, 70], [1, calls, 1, 72], [1, replied, 0]], events()).

only_the_first_run_counts_test() ->
    write({run, 0}, [[0, stop]]),
    ?assertMatch(#{later_run := false}, hird_survey:of_trace(reader(), 0)),
    write({run, 120}, [[0, cut]]),
    ?assertEqual([[0, stop]], events()),
    ?assertMatch(#{later_run := true}, hird_survey:of_trace(reader(), 0)).

a_torn_line_is_ignored_and_then_cut_test() ->
    write({run, 0}, [[0, replied], [0, stop]]),
    ok = file:write_file(?PATH, "resumed 1", [append]),
    ?assertEqual([[0, replied], [0, stop]], events()),
    append([[resumed, offset([0, stop])], [0, cut]]),
    ?assertEqual([[0, replied], [0, cut]], events()).

a_resumption_keeps_undoes_and_replaces_lines_test() ->
    write({run, 0}, [[1, take, 0], [2, take, 0], [1, replied], [2, calls, 5], [2, timer, 9]]),
    End = offset([2, timer, 9]),
    Undone = [keep, offset([2, calls, 5]), 3, undo, offset([1, take, 0]), End, skip, 3, 4],
    append([[resumed, End | Undone], [1, take, 2]]),
    Events = [[2, take, 0], [2, calls, 3], [1, take, 2]],
    ?assertEqual(Events, events()),
    ?assertMatch(#{skips := [{3, 4}]}, hird_trace_reader:marks(reader())),
    {ok, Text} = file:read_file(?PATH),
    ok = file:write_file(?PATH, binary:replace(Text, <<"\n">>, <<"\r\n">>, [global])),
    ?assertEqual(Events, events()).

a_call_that_ended_during_a_shutdown_still_counts_test() ->
    Untouched = [[2, take, 2], [2, calls, 1]],
    Touched = [[3, died, shutdown], [4, unanswered, shutdown], [0, calls, 2]],
    write({run, 0}, [[0, stop]] ++ Touched ++ Untouched ++ [[0, finish]]),
    ?assertEqual({Untouched, [{0, 2}]}, without_stop(2)).

an_actor_keeps_what_a_farewell_did_to_it_up_to_its_last_call_test() ->
    Needed = [[1, take, 0, {term, flush}], [2, take, 1], [2, calls, 1], [2, timer, 9]],
    Later = [[2, take, 0, {term, quit}], [2, exit, normal], [2, died, normal]],
    write({run, 0}, [[0, stop], [3, take, 0, {term, total}]] ++ Needed ++ Later),
    ?assertEqual({Needed, []}, without_stop(2)).

a_version_1_actor_loses_only_the_step_in_which_it_answered_a_farewell_test() ->
    Ticking = [[1, take, 1, 4], [1, calls, 1]],
    write({run, 0}, [[0, stop], [1, take, 0], [0, replied] | Ticking]),
    ?assertEqual({Ticking, []}, without_stop(1)).

a_call_that_lost_its_handler_to_an_outage_is_taken_back_with_it_test() ->
    Extern = hird_error:frame({<<"a.hird">>, 1}, #{extern => {bank, pay}}),
    Outage = [0, crash, 'Pay', {term, {error, down, [Extern]}}],
    Unhandled = [1, crash, 'Pay', {term, {error, {unhandled_tool, pay}, []}}],
    Kept = [[3, sees, 3, 1], [3, calls, 1]],
    write({run, 0}, [Outage, [1, sees], Unhandled, [1, exit, crashed], [2, sees] | Kept]),
    Ways = #{restart_timers => false, deploy => false},
    {outage, #{lines := Lines}} = hird_outage:take_back(reader(), #{}, Ways),
    ?assertEqual(Kept, events(hird_trace_reader:undo(Lines, reader()))).

another_version_is_not_followed_test() ->
    ok = file:write_file(?PATH, "hird-trace 3 0\n0 finish\n"),
    ?assertEqual({error, unusable}, hird_trace_reader:open(?PATH)).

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
        [1, died, crashed, many],
        [1, asks, 2, never],
        [1, sees, 0, 1, {term, no_blocks}],
        [1, take, exit, 2, oddly]
    ],
    write({run, 0}, Events),
    ?assertEqual([[damaged] || _ <- Events], events()).

a_queue_gives_by_rank_or_by_key_test() ->
    Add = fun({Key, Rank}, Queue) -> hird_queue:add(Key, Rank, {Key, Rank}, Queue) end,
    Queue = lists:foldl(Add, hird_queue:new(), [{b, 1}, {a, 2}, {b, 3}]),
    ?assertEqual({1, b, {b, 1}}, hird_queue:first(Queue)),
    {1, {b, 1}, Rest} = hird_queue:take(b, Queue),
    ?assertEqual({2, a, {a, 2}}, hird_queue:first(Rest)),
    ?assertMatch({3, {b, 3}, _}, hird_queue:take(b, Rest)),
    Shorter = hird_queue:drop_last(b, Queue),
    ?assertEqual([{a, {a, 2}}, {b, {b, 1}}], lists:sort(hird_queue:to_list(Shorter))),
    ?assertEqual(none, hird_queue:take(c, Rest)).
