const ABSENT_DTYPES = [
  ...['int2', 'uint2', 'uint4', 'int16', 'uint16', 'uint32', 'uint64'],
  ...['float8e4m3fnuz', 'float8e5m2', 'float8e5m2fnuz', 'float64', 'complex64', 'complex128'],
];

/** TensorRT has these for its quantized layers, so only the double passes them through. */
export const QUANTIZED = ['int4', 'float4e2m1', 'float8e8m0', 'float8e4m3fn'];

/** What the conformance suite leaves out, on the double and on hardware alike. */
export const exclusions: Record<string, string> = {
  'transfers.foreignTensorIsRefused': "clients on one GPU take each other's tensors",
  'constants.foreignIsRefused': "clients on one GPU take each other's tensors",
  ...Object.fromEntries(
    ABSENT_DTYPES.map((dtype) => [`${dtype}.throughProgram`, 'TensorRT has no such type']),
  ),
};
