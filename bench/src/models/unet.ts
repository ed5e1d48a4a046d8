import { hostTensor } from '@tensorport/core';
import { ints, typeCode } from '@tensorport/onnx-builder';
import { INT64_END, index, SeededGraph } from './seeded.js';

const FIRST_WIDTH = 16;
const LEVELS = 3;
const CLASSES = 2;

/**
 * A U-Net for images of any size, as PyTorch's TorchScript exporter writes it: each level doubles
 * its input bilinearly, and pads it to the size of the level above.
 */
export function uNet(): Uint8Array {
  const graph = new SeededGraph();
  const image = graph.input('image', 'float32', ['batch', 3, 'height', 'width']);
  const top = doubleConvolution(graph, image, 3, FIRST_WIDTH);
  const features = descend(graph, top, FIRST_WIDTH, LEVELS);
  const logits = graph.convolution(features, FIRST_WIDTH, CLASSES, { side: 1 });
  graph.node('Sigmoid', [logits], ['mask']);
  graph.output('mask', 'float32', ['batch', CLASSES, 'height', 'width']);
  return graph.toModel(17);
}

/** `x`, mixed with what the levels below it find. */
function descend(graph: SeededGraph, x: string, width: number, levels: number): string {
  if (levels === 0) return x;
  const pooled = graph.apply('MaxPool', [x], { kernel_shape: [2, 2], strides: [2, 2] });
  const below = doubleConvolution(graph, pooled, width, 2 * width);
  const found = descend(graph, below, 2 * width, levels - 1);
  const scales = hostTensor('float32', [4], [1, 1, 2, 2]);
  const doubled = graph.apply('Resize', [found, undefined, scales], {
    coordinate_transformation_mode: 'align_corners',
    mode: 'linear',
  });
  const joined = graph.apply('Concat', [x, paddedLike(graph, doubled, x)], { axis: 1 });
  return doubleConvolution(graph, joined, 3 * width, width);
}

function doubleConvolution(graph: SeededGraph, x: string, from: number, to: number): string {
  const first = graph.apply('Relu', [graph.convolution(x, from, to)]);
  return graph.apply('Relu', [graph.convolution(first, to, to)]);
}

/** `F.pad` lists the last axis first, and the exporter turns that order into ONNX's. */
function paddedLike(graph: SeededGraph, x: string, like: string): string {
  const ends = [3, 2].flatMap((axis) => {
    const missing = graph.apply('Sub', [graph.size(like, axis), graph.size(x, axis)]);
    const before = graph.apply('Div', [missing, index(2)]);
    return [before, graph.apply('Sub', [missing, before])];
  });
  const pairs = graph.apply('Reshape', [graph.list(...ends, 0, 0, 0, 0), ints(-1, 2)]);
  const reversed = graph.apply('Slice', [pairs, ints(-1), ints(1n - INT64_END), ints(0), ints(-1)]);
  const sides = graph.apply('Transpose', [reversed], { perm: [1, 0] });
  const flat = graph.apply('Reshape', [sides, ints(-1)]);
  const pads = graph.apply('Cast', [flat], { to: typeCode('int64') });
  return graph.apply('Pad', [x, pads], { mode: 'constant' });
}
