%% A supervisor of two fixture actors, whose `init' functions the caller leaves in its dictionary.
-module(hird_fixture_sup).
-behaviour(supervisor).

-export([init/1, '$module'/0, start_args/0]).

init(Start) -> hird_supervisor:init(?MODULE, Start).

'$module'() ->
    #{name => <<"Crew">>, file => <<"fixture_ð.hird"/utf8>>, line => 30,
      strategy => one_for_one, intensity => 1, period => 60,
      children => [#{id => kept, actor => hird_fixture, restart => permanent},
                   #{id => casual, actor => hird_fixture, restart => temporary}]}.

start_args() ->
    case get(inits) of
        undefined -> [fun() -> 1 end, fun() -> 2 end];
        Inits -> Inits
    end.
