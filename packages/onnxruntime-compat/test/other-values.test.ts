import { GraphBuilder } from '@tensorport/onnx-builder';
import { expect, test } from 'vitest';
import ours from '../src/index.js';
import { expectSame, open } from './peer.js';

/** As scikit-learn's converter ends a classifier. */
function classifier() {
  const graph = new GraphBuilder();
  const labels = { strings: ['no', 'yes'] };
  const colours = graph.input('colour', 'string', ['rows']);
  const features = graph.apply('ai.onnx.ml.OneHotEncoder', [colours], {
    cats_strings: { strings: ['red', 'grün'] },
  });
  graph.node('ai.onnx.ml.LinearClassifier', [features], ['label', 'scores'], {
    classlabels_strings: labels,
    coefficients: { floats: [1, 0, 0, 2] },
    intercepts: { floats: [0, 0] },
  });
  graph.node('ai.onnx.ml.ZipMap', ['scores'], ['chances'], { classlabels_strings: labels });
  graph.output('label', 'string', ['rows']);
  graph.port('output', 'chances', { sequence: { keys: 'string', values: 'float32' } });
  return graph.toModel();
}

const colours = (ort) => ({ colour: new ort.Tensor('string', ['grün', 'red']) });

test('strings go in and come out, beside an output that is no tensor', () =>
  expectSame(async (ort) => {
    const session = await open(ort, classifier());
    const { label } = await session.run(colours(ort), ['label']);
    return [session.inputMetadata, session.outputMetadata, label.type, label.dims, label.data];
  }));

test('a sequence of maps, which the peer cannot give, is an array of Maps', async () => {
  const { chances } = await (await open(ours, classifier())).run(colours(ours));
  expect(chances.map((map) => Object.fromEntries(map))).toEqual([
    { no: 0, yes: 2 },
    { no: 1, yes: 0 },
  ]);
});

test('a sequence is an array of Tensors', async () => {
  const graph = new GraphBuilder();
  graph.node('SequenceErase', [graph.sequence('input', 'x', 'int32')], ['y']);
  graph.sequence('output', 'y', 'int32');
  const x = [[1, 2], [3]].map((data) => new ours.Tensor('int32', data));
  const { y } = await (await open(ours, graph.toModel())).run({ x });
  expect(y.map(({ data }) => [...data])).toEqual([[1, 2]]);
});
