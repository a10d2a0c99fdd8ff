// Answer vectors.csv with onnxruntime-web, for `pulsecrete verify`:
//   node answer.mjs FOLDER [SITE.json] > results.csv
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as ort from "onnxruntime-web";
import { loadModel } from "./model.mjs";

const [folder, sitePath] = process.argv.slice(2);
if (!folder) {
  console.error("usage: node answer.mjs FOLDER [SITE.json]");
  process.exit(2);
}
const model = await loadModel(ort, readFileSync(join(folder, "model.onnx")));
const site = sitePath ? JSON.parse(readFileSync(sitePath, "utf8")).device_values : [];
if (!site) {
  console.error(`${sitePath} has no device_values. Run pulsecrete calibrate on it again.`);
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
