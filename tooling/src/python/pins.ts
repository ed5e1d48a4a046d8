/** Exact versions by package name. pip resolves nothing, so every dependency is listed too. */
export type Packages = Readonly<Record<string, string>>;

/** The oldest Python for which every package below has a wheel. */
export const OLDEST_PYTHON = { major: 3, minor: 11 };

/** The Python environments of tests, benchmarks and checks. Building needs none of them. */
export const environments = {
  /** Exports the models of the benchmarks' zoo. PyPI's PyTorch does not start without NVIDIA's libraries. */
  exporters: {
    numpy: '2.4.6',
    onnx: '1.24.0',
    onnxruntime: '1.31.1',
    onnxscript: '0.7.2',
    safetensors: '0.8.0',
    timm: '1.1.0',
    torch: '2.16.0',
    torchvision: '0.29.2',
    transformers: '5.27.1',

    'annotated-doc': '0.0.7',
    anyio: '4.17.0',
    click: '8.5.1',
    'cuda-bindings': '13.5.1',
    'cuda-pathfinder': '1.10.2',
    filelock: '4.7.0',
    flatbuffers: '26.12.11',
    fsspec: '2026.9.0',
    h11: '0.16.0',
    'hf-xet': '1.8.2',
    httpcore2: '2.18.4',
    httpx2: '2.18.4',
    huggingface_hub: '2.9.0',
    idna: '3.22',
    Jinja2: '3.1.6',
    'markdown-it-py': '4.4.0',
    MarkupSafe: '3.0.4',
    mdurl: '0.1.2',
    ml_dtypes: '0.7.0',
    mpmath: '1.3.0',
    networkx: '3.6.1',
    'nvidia-cublas': '13.4.3.11',
    'nvidia-cuda-cupti': '13.2.86',
    'nvidia-cuda-nvrtc': '13.2.86',
    'nvidia-cuda-runtime': '13.2.86',
    'nvidia-cudnn-cu13': '9.28.1.4',
    'nvidia-cufft': '12.2.0.57',
    'nvidia-cufile': '1.17.1.22',
    'nvidia-cusolver': '12.2.0.11',
    'nvidia-cusparse': '12.7.10.12',
    'nvidia-cusparselt-cu13': '0.8.1.post1',
    'nvidia-nccl-cu13': '2.32.3',
    'nvidia-nvjitlink': '13.5.79',
    'nvidia-nvshmem-cu13': '3.8.0',
    'nvidia-nvtx': '13.2.86',
    'onnx-ir': '1.2.0',
    packaging: '26.4',
    pillow: '13.1.0',
    protobuf: '7.37.1',
    Pygments: '2.21.1',
    PyYAML: '6.0.5',
    regex: '2027.1.3',
    rich: '15.0.0',
    setuptools: '84.2.1',
    shellingham: '1.5.4',
    sympy: '1.14.0',
    tokenizers: '0.23.3',
    tqdm: '4.70.2',
    truststore: '0.10.5',
    typer: '0.36.0',
    typing_extensions: '4.16.0',
  },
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
  /** What llama.cpp's converter needs beside `exporters`. */
  converter: { sentencepiece: '0.2.1' },
  /** onnxruntime-genai's builder of decoders, which goes before `exporters`. */
  genai: { 'onnxruntime-genai': '0.18.0' },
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
  /** Optimum's exporter, which goes before `exporters`, since it needs an older transformers. */
  optimum: {
    optimum: '2.3.1',
    'optimum-onnx': '0.1.0',
    transformers: '4.57.6',

    certifi: '2026.10.19.post1',
    'charset-normalizer': '3.5.3',
    huggingface_hub: '0.36.2',
    requests: '2.34.2',
    tokenizers: '0.22.1',
    urllib3: '2.8.1',
  },
  /** The reference for embedders and rerankers, beside `exporters`. */
  sentences: {
    'sentence-transformers': '6.3.0',

    cloudpickle: '3.1.3',
    joblib: '1.6.0',
    narwhals: '2.31.0',
    'scikit-learn': '1.9.1',
    scipy: '1.17.1',
    threadpoolctl: '3.8.0',
  },
  /** Triton's client of the Open Inference Protocol, with what its plain HTTP part imports. */
  triton: {
    numpy: '2.4.6',
    tritonclient: '2.69.0',

    brotli: '1.2.1',
    certifi: '2026.10.19.post1',
    gevent: '26.9.0',
    geventhttpclient: '2.7.1',
    greenlet: '3.3.2',
    'python-rapidjson': '1.26',
    urllib3: '2.8.1',
    'zope.event': '6.2',
    'zope.interface': '8.7',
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
