<?php
// table.php COUNT WIDTH: the job of table.py.

[$count, $width] = [(int)$argv[1], (int)$argv[2]];
$table = [];
for ($i = 0; $i < $count; $i++) {
    $table["key$i"] = [$i, str_pad("$i", $width)];
}
[$total, $state] = [0, 1];
for ($i = 0; $i < $count; $i++) {
    $state = $state * 48271 % 2147483647;
    [$number, $text] = $table["key" . $state % $count];
    $total += $number + strlen($text);
}
echo $total, "\n";
