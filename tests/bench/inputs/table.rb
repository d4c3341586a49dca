# table.rb COUNT WIDTH: the job of table.py.

count, width = ARGV.map(&:to_i)
table = {}
count.times { |i| table["key#{i}"] = [i, i.to_s.ljust(width)] }
total, state = 0, 1
count.times do
  state = state * 48271 % 2147483647
  number, text = table["key#{state % count}"]
  total += number + text.length
end
puts total
