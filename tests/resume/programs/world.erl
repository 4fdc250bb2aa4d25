%% A call adds its name and id to the file `marks'. Files named after it say how it then behaves.
-module(world).
-export([act/1]).

act(#{name := Name}) ->
    ok = file:write_file("marks", <<Name/binary, " ", (hird_call:id())/binary, "\n">>, [append, raw]),
    await(Name),
    is(down, Name) andalso error(outage),
    file:delete(flag(flaky, Name), [raw]) =:= ok andalso error(outage),
    case is(wrong, Name) of
        true -> <<"one">>;
        false -> 1
    end.

await(Name) ->
    is(held, Name) andalso timer:sleep(10) =:= ok andalso await(Name).

is(How, Name) ->
    element(1, file:read_file_info(flag(How, Name), [raw])) =:= ok.

flag(How, Name) ->
    <<Name/binary, ".", (atom_to_binary(How))/binary>>.
