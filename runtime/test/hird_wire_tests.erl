-module(hird_wire_tests).

-include_lib("eunit/include/eunit.hrl").

-define(OPTION(Shape), {adt, hird_shape, <<"Option">>, [Shape]}).
-define(POINT, {record, [{x, <<"x">>, int}, {y, <<"y">>, {list, float}}]}).

spelling_test_() ->
    [
        ?_assertEqual({ok, unicode:characters_to_binary(Text)}, hird_wire:value(Shape, Term))
     || {Shape, Term, Text} <- [
            {unit, ok, "null"},
            {int, -(1 bsl 70), "-1180591620717411303424"},
            {float, 0.25, "0.25"},
            {float, 3.0, "3"},
            {float, 1.0e-7, "0.0000001"},
            {float, -1.25e-7, "-0.000000125"},
            {float, 1.0e23, "100000000000000000000000"},
            {float, binary_to_float(<<"-0.0">>), "-0"},
            {string, <<>>, "\"\""},
            {string, <<"\"\\\b\t\n\f\r", 0, 31>>, "\"\\\"\\\\\\b\\t\\n\\f\\r\\u0000\\u001f\""},
            {string, <<"/\x7fð\x{2028}😀\n"/utf8>>, "\"/\x7fð\x{2028}😀\\n\""},
            {{list, int}, [], "[]"},
            {{tuple, [int, string]}, {1, <<"x">>}, "[1,\"x\"]"},
            {{record, []}, #{}, "{}"},
            {?POINT, #{y => [1.5, 2.0], x => 1}, "{\"x\":1,\"y\":[1.5,2]}"},
            {{adt, hird_shape, <<"Bool">>, []}, true, "{\"ctor\":\"True\",\"args\":[]}"},
            {?OPTION(unit), {some, ok}, "{\"ctor\":\"Some\",\"args\":[null]}"},
            {{adt, hird_fixture, <<"Nest">>, [int]}, {deeper, {flat, [5]}},
                "{\"ctor\":\"Deeper\",\"args\":[{\"ctor\":\"Flat\",\"args\":[[5]]}]}"}
        ]
    ].

wrong_terms_are_refused_test_() ->
    [
        ?_assertMatch({error, #{path := []}}, hird_wire:value(Shape, Term))
     || {Shape, Term} <- [
            {unit, nil},
            {int, 1.0},
            {float, 1},
            {string, "text"},
            {string, <<"a", 255>>},
            {string, <<"\n", 16#ED, 16#A0, 16#80>>},
            {string, <<1:3>>},
            {{list, int}, [1 | 2]},
            {{tuple, [int, int]}, {1}},
            {?POINT, #{x => 1}},
            {?POINT, #{x => 1, z => []}},
            {?POINT, #{x => 1, y => [], z => 1}},
            {?OPTION(int), some},
            {?OPTION(int), {none}},
            {?OPTION(int), {some, 1, 2}},
            {?OPTION(int), {other, 1}},
            {?OPTION(int), {}}
        ]
    ].

a_mismatch_names_its_place_test() ->
    ?assertEqual(
        {error, #{expected => <<"Float">>, found => 2, path => [0, y, 1]}},
        hird_wire:value(?OPTION(?POINT), {some, #{x => 1, y => [1.0, 2]}})
    ).

type_arguments_change_with_depth_test() ->
    ?assertMatch(
        {error, #{expected := <<"List<List<Int>>">>, found := 5}},
        hird_wire:value({adt, hird_fixture, <<"Nest">>, [int]}, {deeper, {deeper, {flat, 5}}})
    ).

timestamps_agree_with_the_calendar_test() ->
    [
        ?assertEqual(
            calendar:system_time_to_rfc3339(Time, [{unit, millisecond}, {offset, "Z"}]),
            binary_to_list(hird_wire:timestamp(Time))
        )
     || Time <- lists:seq(0, 4102444800000, 9876543211)
    ].
