/** TensorRT-RTX, or TensorRT 11. */
export type Flavour = 'rtx' | 'enterprise';

/** The version of each flavour's headers, and the names of its library and its ONNX parser. */
export const FLAVOURS = {
  rtx: {
    version: 10701,
    library: 'libtensorrt_rtx.so.1',
    parser: 'libtensorrt_onnxparser_rtx.so.1',
  },
  enterprise: { version: 110400, library: 'libnvinfer.so.11', parser: 'libnvonnxparser.so.11' },
} as const;
