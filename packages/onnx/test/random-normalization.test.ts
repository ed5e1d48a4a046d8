import { testRandomNodes } from './random-nodes.js';
import { fed } from './single-node.js';

const float = (value) => ({ float: value });
const loose = { absolute: 1e-4, relative: 1e-4 };
const epsilon = (draw) => draw.maybe(float(draw.float(0.01, 0.5)));

const overLastAxes = (count, opset) => (draw) => {
  const shape = draw.shape(draw.int(1, 4), 2);
  const axis = draw.axis(shape.length);
  const inputs = [
    fed(draw.tensor(shape)),
    ...draw.list(count, () => draw.tensor(shape.slice(axis))),
  ];
  return { inputs, attributes: { axis, epsilon: epsilon(draw) }, opset, ...loose };
};

function byChannel(draw, channels) {
  const x = draw.tensor([draw.int(1, 3), channels, ...draw.shape(draw.int(1, 3), 2)]);
  return [fed(x), draw.tensor([channels]), draw.tensor([channels])];
}

testRandomNodes({
  LayerNormalization: overLastAxes(2, 17),
  RMSNormalization: overLastAxes(1, 23),
  InstanceNormalization: (draw) => ({
    inputs: byChannel(draw, draw.int(1, 4)),
    attributes: { epsilon: epsilon(draw) },
    ...loose,
  }),
  GroupNormalization(draw) {
    const num_groups = draw.int(1, 3);
    const inputs = byChannel(draw, num_groups * draw.int(1, 3));
    return { inputs, attributes: { num_groups, epsilon: epsilon(draw) }, opset: 21, ...loose };
  },
  BatchNormalization(draw) {
    const channels = draw.int(1, 4);
    const variance = draw.filled([channels], 'float32', () => draw.float(0.1, 2));
    const inputs = [...byChannel(draw, channels), draw.tensor([channels]), variance];
    return { inputs, attributes: { epsilon: epsilon(draw) }, opset: draw.pick([9, 15]) };
  },
  MeanVarianceNormalization: (draw) => ({
    inputs: [fed(draw.tensor(draw.shape(4, 3)))],
    attributes: { axes: draw.maybe([draw.int(0, 1), draw.int(2, 3)]) },
    ...loose,
  }),
  LpNormalization(draw) {
    const shape = draw.shape();
    const attributes = { axis: draw.axis(shape.length), p: draw.int(1, 2) };
    return { inputs: [fed(draw.tensor(shape))], attributes };
  },
  LRN: (draw) => ({
    inputs: [fed(draw.tensor(draw.shape(4)))],
    attributes: {
      size: draw.pick([1, 3, 5]),
      alpha: float(draw.float(0.1, 1)),
      beta: float(draw.float(0.5, 1)),
      bias: float(draw.float(1, 2)),
    },
  }),
});
