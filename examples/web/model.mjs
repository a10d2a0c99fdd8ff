// The model.onnx that `pulsecrete embed` writes, for a browser or for Node.
const STATUSES = ["screening", "extrapolated", "refused"];

/** `ort` is onnxruntime-web, and `bytes` a Uint8Array of the file. */
export async function loadModel(ort, bytes) {
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(bytes);
  // This binding does not expose a model's metadata, which is the JSON that ends the file.
  const text = new TextDecoder().decode(bytes);
  const { inputs, summary } = JSON.parse(text.slice(text.lastIndexOf('{"model_checksum":')));

  /** `features` are in the order of `inputs`, with NaN for a gap. `site` is device_values. */
  async function predict(features, site = []) {
    const found = await session.run({
      features: new ort.Tensor("float32", Float32Array.from(features), [1, inputs.length]),
      site: new ort.Tensor("float32", Float32Array.from(site), [site.length]),
    });
    const answer = Object.fromEntries(Object.entries(found).map(([name, x]) => [name, x.data[0]]));
    const isCalibrated = answer.status === 0 && answer.cores > 0;
    return { ...answer, status: isCalibrated ? "calibrated" : STATUSES[answer.status] };
  }

  /** The site's name and date. It throws unless the values are whole and for this model. */
  async function labelOf(site) {
    const { site_fits } = await predict(inputs.map(() => NaN), site);
    if (!site_fits) throw new Error("its values are damaged, cut short or for another model");
    return { name: textIn(site.slice(7, 27)), date: textIn(site.slice(27, 32)) };
  }

  return { inputs, summary, predict, labelOf };
}

/** The values in a SITE.json, or in the line that `pulsecrete site-values` writes. */
export function siteValues(text) {
  const line = text.trim();
  if (line.startsWith("site ")) return line.slice(5).split(",").map(Number);
  let values;
  try {
    values = JSON.parse(line).device_values;
  } catch {
    throw new Error("it is no site's file, or is cut short");
  }
  if (!Array.isArray(values)) throw new Error("it has no device_values");
  return values;
}

/** UTF-8, with two bytes to a number. */
function textIn(numbers) {
  const bytes = numbers.flatMap((number) => [number >> 8, number & 255]).filter(Boolean);
  return new TextDecoder().decode(Uint8Array.from(bytes));
}
