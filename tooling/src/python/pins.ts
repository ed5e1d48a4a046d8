/** Exact versions by package name. pip resolves nothing, so every dependency is listed too. */
export type Packages = Readonly<Record<string, string>>;

/** The oldest Python for which every package below has a wheel. */
export const OLDEST_PYTHON = { major: 3, minor: 11 };

/** The Python environments of tests, benchmarks and checks. Building needs none of them. */
export const environments = {
  /** The reference readers and writers of weight files. */
  formats: {
    gguf: '0.19.0',
    ml_dtypes: '0.7.0',
    numpy: '2.4.6',
    onnx: '1.24.0',
    safetensors: '0.8.0',

    certifi: '2026.10.19.post1',
    'charset-normalizer': '3.5.3',
    idna: '3.22',
    protobuf: '7.37.1',
    PyYAML: '6.0.5',
    requests: '2.34.2',
    tqdm: '4.70.2',
    typing_extensions: '4.16.0',
    urllib3: '2.8.1',
  },
  /** Exports programs and gives their reference values. `Exported.serialize` needs flatbuffers. */
  jax: {
    flatbuffers: '26.12.11',
    jax: '0.8.1',
    jaxlib: '0.8.1',

    ml_dtypes: '0.7.0',
    numpy: '2.4.6',
    opt_einsum: '3.4.0',
    scipy: '1.17.1',
  },
  mypy: {
    mypy: '2.5.0',

    ast_serialize: '0.13.1',
    librt: '0.17.0',
    mypy_extensions: '1.2.0',
    pathspec: '1.1.1',
    typing_extensions: '4.16.0',
  },
  /** Writes ONNX files as users do: onnxruntime's quantizers and optimizer, and the converters of classical models. */
  writers: {
    lightgbm: '4.7.0',
    onnx: '1.24.0',
    'onnx-ir': '1.2.0',
    onnxmltools: '1.16.0',
    onnxruntime: '1.31.1',
    'scikit-learn': '1.9.1',
    skl2onnx: '1.20.0',
    sympy: '1.14.0',
    'xgboost-cpu': '3.2.0',

    cloudpickle: '3.1.3',
    flatbuffers: '26.12.11',
    joblib: '1.6.0',
    ml_dtypes: '0.7.0',
    mpmath: '1.3.0',
    narwhals: '2.31.0',
    numpy: '2.4.6',
    packaging: '26.4',
    protobuf: '7.37.1',
    scipy: '1.17.1',
    threadpoolctl: '3.8.0',
    typing_extensions: '4.16.0',
  },
} as const satisfies Record<string, Packages>;

/** The name of a pinned Python environment. */
export type EnvironmentName = keyof typeof environments;
