# table.pl COUNT WIDTH: the job of table.py.
use strict;

my ($count, $width) = @ARGV;
my %table;
$table{"key$_"} = [$_, sprintf("%-*d", $width, $_)] for 0 .. $count - 1;
my ($total, $state) = (0, 1);
for (1 .. $count) {
    $state = $state * 48271 % 2147483647;
    my ($number, $text) = @{ $table{ "key" . $state % $count } };
    $total += $number + length $text;
}
print "$total\n";
