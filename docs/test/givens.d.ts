// What a snippet may use without making it. It imports or declares everything else.

declare const client: import('@tensorport/core').Client;
declare const model: import('@tensorport/onnx').Model;
declare const signal: AbortSignal;
