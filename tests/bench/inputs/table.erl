%% table COUNT WIDTH: the job of table.py, with the records in an ETS table.

-module(table).
-export([main/1]).

main(Arguments) ->
    [Count, Width] = [list_to_integer(Word) || Word <- Arguments],
    Table = ets:new(table, []),
    [ets:insert(Table, {key(I), I, binary:copy(<<" ">>, Width)}) || I <- lists:seq(0, Count - 1)],
    io:format("~b~n", [look_up(Table, Count, Count, 1, 0)]),
    halt().

key(I) -> <<"key", (integer_to_binary(I))/binary>>.

look_up(_, _, 0, _, Total) -> Total;
look_up(Table, Count, Left, Before, Total) ->
    State = Before * 48271 rem 2147483647,
    [{_, Number, Text}] = ets:lookup(Table, key(State rem Count)),
    look_up(Table, Count, Left - 1, State, Total + Number + byte_size(Text)).
