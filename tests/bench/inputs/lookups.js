// lookups.js COUNT: the job of lookups.go.

const fs = require("fs");
const count = Number(process.argv[2]);
const table = new Map();
for (let i = 0; i < count; i++) {
  table.set(i, Array(20).fill(i));
}
fs.writeSync(1, `${table.size}\n`);
const line = Buffer.alloc(32);
let state = 1;
for (let length; (length = fs.readSync(0, line)); ) {
  let total = 0;
  for (let left = Number(line.toString("ascii", 0, length)); left > 0; left--) {
    state = (state * 48271) % 2147483647;
    total += table.get(state % count)[0];
  }
  fs.writeSync(1, `${total}\n`);
}
