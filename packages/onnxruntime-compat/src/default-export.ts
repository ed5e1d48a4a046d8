// onnxruntime-node is CommonJS, so `import ort from` gives all of its exports. They are listed by
// name since API Extractor cannot report a namespace that has an `export *`.

export {
  type Env,
  env,
  InferenceSession,
  LoraAdapter,
  listSupportedBackends,
  type OnnxValue,
  registerBackend,
  Tensor,
  TRACE,
  TRACE_EVENT_BEGIN,
  TRACE_EVENT_END,
  TRACE_FUNC_BEGIN,
  TRACE_FUNC_END,
  type TypedTensor,
} from './commonjs.cjs';
