packages:
  - packages/*
  - packages/cuda/test/double
  - packages/graph/test/kit
  - packages/hub/test/mock
  - packages/llm/test/kit
  - packages/pjrt/test/rendezvous-plugin
  - packages/tensorrt/test/double
  - runtimes/*
  - tooling
  - tooling/command-line
  - tooling/jax-programs
  - tooling/onnx-builder
  - examples/*
  - acceptance
  - bench
  - conformance
  - docs
  - fuzz
  - soak

catalog:
  "@huggingface/tokenizers": 0.2.0
  "@langchain/classic": 1.0.50
  "@langchain/core": 1.5.7
  "@petamoriken/float16": 3.9.3
  "@types/node": 20.19.43
  # Its version 7 needs Node 22.
  ai: 6.0.357
  commander: 14.0.3
  detect-libc: 2.1.2
  esbuild: 0.28.2
  fast-check: 4.11.1
  node-addon-api: 8.9.2
  onnxruntime-node: 1.31.1
  pbf: 5.2.1
  tinybench: 6.2.6
  typescript: 5.9.3
  valibot: 1.6.0
  vitest: 4.1.12
  wavefile: 11.0.0

overrides:
  # vitest accepts a range of vite versions, and this one is known to run on Node 20.
  vite: 7.3.8

# Both come with their binaries. onnxruntime-node's script only downloads GPU libraries.
ignoredBuiltDependencies:
  - esbuild
  - onnxruntime-node

savePrefix: ""
updateNotifier: false
# A change to the hoisting below makes pnpm lay node_modules out anew. Without a terminal it could not ask.
confirmModulesPurge: false

# Lets a script at the root, such as the README's example, import the packages.
publicHoistPattern:
  - tensorport
  - "@tensorport/*"
