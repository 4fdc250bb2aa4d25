%% Wire shapes: the literal terms that stand for types at run time.
%%
%% A shape names an ADT and does not unfold it, so recursive types stay finite. This module is the
%% declaring module of the predeclared ADTs.
-module(hird_shape).

-export(['$type'/1, bind/2, serves/2, display/1]).
-export_type([shape/0]).

-type shape() ::
    unit
    | int
    | float
    | string
    | {list, shape()}
    | {tuple, [shape()]}
    | {record, [{atom(), binary(), shape()}]}
    | {adt, module(), binary(), [shape()]}
    | {param, pos_integer()}
    %% Only in the type of a handler: a variable that any type fits, and two that no call has.
    | {any, binary()}
    | function
    | unknown.

-spec '$type'(binary()) -> [{atom(), binary(), [shape()]}].
'$type'(<<"Bool">>) -> [{true, <<"True">>, []}, {false, <<"False">>, []}];
'$type'(<<"Option">>) -> [{some, <<"Some">>, [{param, 1}]}, {none, <<"None">>, []}];
'$type'(<<"Next">>) -> [{continue, <<"Continue">>, [{param, 1}]}, {stop, <<"Stop">>, []}].

%% The shapes of a constructor's fields at the given type arguments.
-spec bind([shape()], [shape()]) -> [shape()].
bind(Shapes, []) -> Shapes;
bind(Shapes, Args) -> [substitute(Shape, Args) || Shape <- Shapes].

substitute({param, N}, Args) ->
    lists:nth(N, Args);
substitute({list, Element}, Args) ->
    {list, substitute(Element, Args)};
substitute({tuple, Elements}, Args) ->
    {tuple, bind(Elements, Args)};
substitute({record, Fields}, Args) ->
    {record, [{Label, Name, substitute(Shape, Args)} || {Label, Name, Shape} <- Fields]};
substitute({adt, Module, Name, Own}, Args) ->
    {adt, Module, Name, bind(Own, Args)};
substitute(Scalar, _) ->
    Scalar.

%% Whether a handler of the first input, output and errors can serve a call of the second.
-spec serves(Type, Type) -> boolean() when Type :: {shape(), shape(), [shape()]}.
serves({Input, Output, Errors}, {Given, Wanted, Declared}) ->
    Bound = fit([Input, Output], [Given, Wanted], #{}),
    Known = fun(Error) -> lists:any(fun(D) -> fit(Error, D, Bound) =/= false end, Declared) end,
    Bound =/= false andalso lists:all(Known, Errors).

%% Compares two terms part by part. Gives what each `any' stands for, or false.
fit(_, _, false) ->
    false;
fit({any, Name}, Shape, Bound) ->
    maps:get(Name, Bound, Shape) =:= Shape andalso Bound#{Name => Shape};
fit(Same, Same, Bound) ->
    Bound;
fit([General | Others], [Shape | Shapes], Bound) ->
    fit(Others, Shapes, fit(General, Shape, Bound));
fit(General, Shape, Bound) when tuple_size(General) =:= tuple_size(Shape) ->
    fit(tuple_to_list(General), tuple_to_list(Shape), Bound);
fit(_, _, _) ->
    false.

%% The type as Hirð writes it.
-spec display(shape()) -> binary().
display(Shape) ->
    iolist_to_binary(text(Shape, 8)).

%% Polymorphic recursion can double a type's text at each level, hence the depth.
text(_, 0) -> <<"…"/utf8>>;
text(unit, _) -> "()";
text(int, _) -> "Int";
text(float, _) -> "Float";
text(string, _) -> "String";
text({param, N}, _) -> [$t, integer_to_binary(N)];
text({any, _}, _) -> "_";
text(function, _) -> "(a function)";
text(unknown, _) -> "(a type that varies)";
text({list, Element}, Depth) -> ["List<", texts([Element], Depth), ">"];
text({tuple, Elements}, Depth) -> ["(", texts(Elements, Depth), ")"];
text({adt, _, Name, []}, _) -> Name;
text({adt, _, Name, Args}, Depth) -> [Name, "<", texts(Args, Depth), ">"];
text({record, []}, _) -> "{}";
text({record, Fields}, Depth) ->
    Texts = [[Name, ": ", text(Shape, Depth - 1)] || {_, Name, Shape} <- Fields],
    ["{ ", lists:join(", ", Texts), " }"].

texts(Shapes, Depth) ->
    lists:join(", ", [text(Shape, Depth - 1) || Shape <- Shapes]).
