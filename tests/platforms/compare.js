// Usage: node compare.js PROGRAM.wasm NAME=FILE... Runs `hashes` as WebAssembly, and holds its lines and
// those in the other files to the first file's. Poses and samples must have the same hashes. A frame
// may differ by 1 in a thousandth of its bytes. Each that does is listed.
const { createHash } = require("node:crypto");
const { readFileSync } = require("node:fs");

function run(program) {
  const lines = [];
  const text = (pointer, length) => Buffer.from(exports.memory.buffer, pointer, length).toString();
  const host = { print: (pointer, length) => lines.push(text(pointer, length)) };
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(program)), { host });
  if (exports.main(0, 0) !== 0) throw new Error(text(exports.kinora_last_words(), 500).split("\0")[0]);
  return lines;
}

const [program, ...files] = process.argv.slice(2);
const read = ([name, file]) => [name, readFileSync(file, "utf8").trimEnd().split("\n")];
const [[, expected], ...others] = [...files.map((file) => read(file.split("="))), ["wasm32", run(program)]];
const digest = (lines) => createHash("sha256").update(lines.join("\n")).digest("hex").slice(0, 16);

for (const [target, lines] of others) {
  const fail = (problem) => {
    console.error(`${target}: ${problem}`);
    process.exitCode = 1;
  };
  if (lines.length !== expected.length || expected.length < 50) fail(`${lines.length} lines against ${expected.length}`);
  for (const [index, line] of lines.entries()) {
    if (line === expected[index]) continue;
    const [kind, name, value] = line.split("\t");
    const [found, wanted] = [value, expected[index]?.split("\t")[2] ?? ""].map((digits) => Buffer.from(digits, "hex"));
    const gaps = Array.from(found, (byte, at) => Math.abs(byte - wanted[at])).filter((gap) => gap !== 0);
    const most = gaps.reduce((a, b) => Math.max(a, b), 0);
    const report = `the ${kind} of ${name} differ${kind === "pixels" ? ` in ${gaps.length} bytes, by up to ${most}` : ""}`;
    if (kind === "pixels" && most <= 1 && gaps.length <= wanted.length / 1000) console.log(`${target}: ${report}`);
    else fail(report);
  }
  for (const kind of ["poses", "samples", "pixels"]) {
    const [found, wanted] = [lines, expected].map((all) => all.filter((line) => line.startsWith(kind)));
    const same = found.filter((line, at) => line === wanted[at]).length;
    console.log(`${target}: ${same} of ${wanted.length} ${kind} are equal (${digest(found)}, ${digest(wanted)})`);
  }
}
