// SPDX-License-Identifier: 0BSD
//! Counts the primes below its argument, and adds up their digits.

#[derive(Default)]
struct Totals {
    primes: u64,
    digits: u64,
}

impl Totals {
    #[inline(never)]
    fn add(&mut self, prime: u64) {
        self.primes += 1;
        self.digits += (2..200).map(|base| digit_sum(prime, base)).sum::<u64>();
    }
}

#[inline(never)]
fn is_prime(number: u64) -> bool {
    (2..).take_while(|d| d * d <= number).all(|d| number % d != 0)
}

#[inline(never)]
fn digit_sum(number: u64, base: u64) -> u64 {
    match number {
        0 => 0,
        _ => number % base + digit_sum(number / base, base),
    }
}

#[inline(never)]
fn read_limit() -> u64 {
    std::env::args().nth(1).map_or(100, |text| text.parse().expect("a number"))
}

fn main() {
    let mut totals = Totals::default();
    for number in 2..read_limit() {
        if is_prime(number) {
            totals.add(number);
        }
    }
    println!("{} primes, checksum {}", totals.primes, totals.digits);
}
