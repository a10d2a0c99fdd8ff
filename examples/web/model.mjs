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

  return { inputs, summary, predict };
}
