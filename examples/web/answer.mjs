// Answer vectors.csv with onnxruntime-web, for `pulsecrete verify`:
//   node answer.mjs FOLDER [SITE] > results.csv
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as ort from "onnxruntime-web";
import { loadModel, siteValues } from "./model.mjs";

const [folder, sitePath] = process.argv.slice(2);
if (!folder) {
  console.error("usage: node answer.mjs FOLDER [SITE]");
  process.exit(2);
}
const model = await loadModel(ort, readFileSync(join(folder, "model.onnx")));
let site = [];
try {
  if (sitePath) {
    site = siteValues(readFileSync(sitePath, "utf8"));
    const { name, date } = await model.labelOf(site);
    console.log(`# site: ${name} ${date}`);
  }
} catch (error) {
  console.error(`${sitePath} is refused: ${error.message}.`);
  process.exit(2);
}

const [header, ...lines] = readFileSync(join(folder, "vectors.csv"), "utf8").trim().split("\n");
console.log(header);
for (const line of lines) {
  const cells = line.split(",").slice(0, model.inputs.length);
  const answer = await model.predict(cells.map((cell) => (cell ? Number(cell) : NaN)), site);
  const { strength_mpa, lower_mpa, upper_mpa, status } = answer;
  console.log([...cells, strength_mpa, lower_mpa, upper_mpa, status].join(","));
}
