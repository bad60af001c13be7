// Usage: node to_onnx.mjs PACKED_NETWORK ONNX_FILE.

import { readFileSync, writeFileSync } from "node:fs";
import proto from "onnx-proto";
import { unpack } from "../../site_src/signlab_site/js/lib/packing.js";

const [FLOAT, INTS] = [1, 7];
const [source, target] = process.argv.slice(2);
const { layers, inputs } = unpack(new Uint8Array(readFileSync(source)));
const [node, initializer] = [[], []];

function constant({ shape, data }) {
  const name = `c${initializer.length}`;
  const rawData = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  initializer.push({ name, dataType: FLOAT, dims: shape, rawData });
  return name;
}

function chain(opType, constants = [], lists = {}) {
  node.push({
    opType,
    input: [`v${node.length}`, ...constants.map(constant)],
    output: [`v${node.length + 1}`],
    attribute: Object.entries(lists).map(([name, ints]) => ({ name, type: INTS, ints })),
  });
}

chain("Transpose", [], { perm: [0, 3, 1, 2] });
for (const { type, kernel, filters, bias, size, stride, padding, activation } of layers) {
  const [[top, bottom], [left, right]] = padding ?? [[], []];
  const window = { strides: stride, pads: [top, left, bottom, right] };
  if (type === "conv") chain("Conv", [filters, bias], window);
  if (type === "max_pool") chain("MaxPool", [], { ...window, kernel_shape: size });
  if (type === "dense") chain("Gemm", [kernel, bias]);
  if (type === "flatten") {
    chain("Transpose", [], { perm: [0, 2, 3, 1] });
    chain("Flatten");
  }
  if (activation === "relu") chain("Relu");
}

const dim = [1, ...inputs.shape.slice(1)].map((dimValue) => ({ dimValue }));
const graph = {
  name: "network",
  node,
  initializer,
  input: [{ name: "v0", type: { tensorType: { elemType: FLOAT, shape: { dim } } } }],
  output: [{ name: `v${node.length}`, type: { tensorType: { elemType: FLOAT } } }],
};
const model = { irVersion: 8, opsetImport: [{ version: 17 }], graph };
writeFileSync(target, proto.onnx.ModelProto.encode(model).finish());
