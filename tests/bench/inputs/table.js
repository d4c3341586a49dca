// table.js COUNT WIDTH: the job of table.py.

const [count, width] = process.argv.slice(2).map(Number);
const table = new Map();
for (let i = 0; i < count; i++) {
  table.set(`key${i}`, [i, String(i).padEnd(width)]);
}
let [total, state] = [0, 1];
for (let i = 0; i < count; i++) {
  state = (state * 48271) % 2147483647;
  const [number, text] = table.get(`key${state % count}`);
  total += number + text.length;
}
console.log(total);
