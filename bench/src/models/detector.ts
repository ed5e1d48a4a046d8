import { hostTensor } from '@tensorport/core';
import { ints, typeCode } from '@tensorport/onnx-builder';
import { INT64_END, index, SeededGraph, scalar } from './seeded.js';

const WIDTHS = [16, 32, 64, 64] as const;
/** The last stages of the backbone, each of which has a head. */
const HEADS = 2;
/** The first is the background. */
const CLASSES = 5;
const LEAST_SCORE = 0.45;
const MOST_CANDIDATES = 100;
const MOST_OVERLAP = 0.45;
const MOST_DETECTIONS = 50;

/** One row for each box. */
interface Detections {
  readonly boxes: string;
  readonly scores: string;
  readonly labels: string;
}

/**
 * A single-shot detector for one image of any size. It selects as torchvision's SSD does: a threshold
 * and the best few for each class, then one NMS over all. So most of its sizes depend on the data.
 */
export function detector(): Uint8Array {
  return new Detector().toModel();
}

class Detector {
  readonly #graph = new SeededGraph();
  readonly #apply = this.#graph.apply.bind(this.#graph);

  toModel(): Uint8Array {
    const graph = this.#graph;
    const maps = this.#backbone(graph.input('image', 'float32', [1, 3, 'height', 'width']));
    const boxes = this.#joined(maps.map((map) => this.#boxes(map)));
    const logits = this.#joined(maps.map((map) => this.#head(map, CLASSES)));
    const scores = this.#apply('Softmax', [logits], { axis: -1 });
    const classes = Array.from({ length: CLASSES - 1 }, (_, at) =>
      this.#candidates(boxes, scores, at + 1),
    );
    const all = (key: keyof Detections): string => this.#joined(classes.map((one) => one[key]));
    const found = { boxes: all('boxes'), scores: all('scores'), labels: all('labels') };
    const kept = this.#suppress(found);
    for (const [name, rows] of Object.entries(found)) graph.node('Gather', [rows, kept], [name]);
    graph.output('boxes', 'float32', ['detections', 4]);
    graph.output('scores', 'float32', ['detections']);
    graph.output('labels', 'int64', ['detections']);
    return graph.toModel(17);
  }

  #backbone(image: string): string[] {
    const maps = [image];
    for (const [at, width] of WIDTHS.entries()) {
      const [x, from] = [maps[at] as string, WIDTHS[at - 1] ?? 3];
      maps.push(this.#apply('Relu', [this.#graph.convolution(x, from, width, { stride: 2 })]));
    }
    return maps.slice(-HEADS);
  }

  /** A row of `columns` for each cell of the map. */
  #head(map: string, columns: number): string {
    const planes = this.#graph.convolution(map, WIDTHS[WIDTHS.length - 1] as number, columns);
    const cells = this.#apply('Transpose', [planes], { perm: [0, 2, 3, 1] });
    return this.#apply('Reshape', [cells, ints(-1, columns)]);
  }

  /** Corners from 0 to 1, decoded against an anchor at each cell. */
  #boxes(map: string): string {
    const deltas = this.#head(map, 4);
    const part = (start: number, scale: number): string =>
      this.#apply('Mul', [
        this.#apply('Slice', [deltas, ints(start), ints(start + 2), ints(1)]),
        scalar(scale),
      ]);
    const centres = this.#apply('Add', [this.#anchors(map), part(0, 0.02)]);
    const halves = this.#apply('Mul', [this.#apply('Exp', [part(2, 0.2)]), scalar(0.1)]);
    const corners = ['Sub', 'Add'].map((operator) => this.#apply(operator, [centres, halves]));
    return this.#apply('Clip', [this.#apply('Concat', corners, { axis: 1 }), scalar(0), scalar(1)]);
  }

  /** `meshgrid` over the centres of the cells. */
  #anchors(map: string): string {
    const [height, width] = [this.#graph.size(map, 2), this.#graph.size(map, 3)];
    const along = (size: string, ...shape: number[]): string => {
      const cells = this.#float(this.#apply('Range', [index(0), size, index(1)]));
      const line = this.#apply('Div', [
        this.#apply('Add', [cells, scalar(0.5)]),
        this.#float(size),
      ]);
      const placed = this.#apply('Reshape', [line, ints(...shape)]);
      const grid = this.#apply('Expand', [placed, this.#graph.list(height, width)]);
      return this.#apply('Reshape', [grid, ints(-1, 1)]);
    };
    return this.#apply('Concat', [along(width, 1, -1), along(height, -1, 1)], { axis: 1 });
  }

  #candidates(boxes: string, scores: string, label: number): Detections {
    const own = this.#apply('Gather', [scores, index(label)], { axis: 1 });
    const where = this.#apply('NonZero', [this.#apply('Greater', [own, scalar(LEAST_SCORE)])]);
    const rows = this.#apply('Transpose', [where], { perm: [1, 0] });
    const likely = this.#apply('GatherND', [own, rows]);
    const limits = this.#graph.list(MOST_CANDIDATES, this.#graph.size(likely, 0));
    const count = this.#apply('ReduceMin', [limits], { keepdims: 1 });
    const [best, order] = [`best_${label}`, `order_${label}`];
    this.#graph.node('TopK', [likely, count], [best, order], { axis: -1 });
    const value = hostTensor('int64', [1], [label]);
    return {
      boxes: this.#apply('Gather', [this.#apply('GatherND', [boxes, rows]), order], { axis: 0 }),
      scores: best,
      labels: this.#apply('ConstantOfShape', [this.#apply('Shape', [best])], { value }),
    };
  }

  /** `batched_nms`, which moves each class's boxes apart. It gives the rows to keep. */
  #suppress({ boxes, scores, labels }: Detections): string {
    const span = this.#apply('Add', [
      this.#apply('ReduceMax', [boxes], { keepdims: 0 }),
      scalar(1),
    ]);
    const offsets = this.#apply('Mul', [this.#float(labels), span]);
    const apart = this.#apply('Add', [boxes, this.#apply('Unsqueeze', [offsets, ints(1)])]);
    const selected = this.#apply('NonMaxSuppression', [
      this.#apply('Unsqueeze', [apart, ints(0)]),
      this.#apply('Unsqueeze', [scores, ints(0, 1)]),
      ints(INT64_END - 1n),
      hostTensor('float32', [1], [MOST_OVERLAP]),
    ]);
    const column = this.#apply('Gather', [selected, ints(2)], { axis: 1 });
    const rows = this.#apply('Squeeze', [column, ints(1)]);
    return this.#apply('Slice', [rows, ints(0), ints(MOST_DETECTIONS), ints(0)]);
  }

  #joined(parts: readonly string[]): string {
    return this.#apply('Concat', parts, { axis: 0 });
  }

  #float(x: string): string {
    return this.#apply('Cast', [x], { to: typeCode('float32') });
  }
}
