// lookups COUNT: fills a hash table with records, and prints a line. Then, for each line of input,
// looks up that many records at random and prints their sum.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
)

func main() {
	count, _ := strconv.Atoi(os.Args[1])
	table := map[int]*[26]int{}
	for i := 0; i < count; i++ {
		table[i] = &[26]int{i}
	}
	fmt.Println(len(table))
	state := 1
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		total := 0
		for left, _ := strconv.Atoi(input.Text()); left > 0; left-- {
			state = state * 48271 % 2147483647
			total += table[state%count][0]
		}
		fmt.Println(total)
	}
}
