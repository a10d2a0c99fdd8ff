// Run a Pulsecrete model from Node, with no Python:
//   npm install onnxruntime-node
//   node predict.mjs upv.onnx velocity_m_s=4200 age_days=28
import { readFileSync } from "node:fs";

process.env.ORT_DISABLE_TELEMETRY = "1"; // read as the library loads, hence the late import
const { InferenceSession, Tensor } = await import("onnxruntime-node");

function stop(message) {
  console.error(message);
  process.exit(2);
}

const [path, ...pairs] = process.argv.slice(2);
if (!path) stop("usage: node predict.mjs MODEL.onnx name=value ...");
const file = readFileSync(path);

// This binding does not expose a model's metadata, which is the JSON that ends the file.
const start = file.lastIndexOf('{"format_version":');
if (start < 0) stop(`${path} is no Pulsecrete model.`);
const { inputs } = JSON.parse(file.toString("utf8", start, file.lastIndexOf("}") + 1));

const row = new Float64Array(inputs.length).fill(NaN); // NaN is an empty cell
for (const pair of pairs) {
  const [name, text] = pair.split("=");
  const index = inputs.findIndex((input) => input.name === name);
  if (index < 0) stop(`${name} is not among ${inputs.map((input) => input.name).join(", ")}.`);
  row[index] = inputs[index].categories?.[text] ?? (text?.trim() ? Number(text) : NaN);
  if (Number.isNaN(row[index])) stop(`${pair} cannot be read.`);
}

const session = await InferenceSession.create(file);
const found = await session.run({ features: new Tensor("float64", row, [1, row.length]) });
const status = ["screening", "extrapolated", "refused"][Number(found.status.data[0])];
const numbers = ["strength_mpa", "lower_mpa", "upper_mpa"].map((n) => [n, found[n].data[0]]);
console.log(JSON.stringify({ ...Object.fromEntries(numbers), status }));
process.exitCode = status === "refused" ? 1 : 0;
