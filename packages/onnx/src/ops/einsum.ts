import { badFile, invalid, quote, tooMuch } from '@tensorport/graph';
import * as dims from '@tensorport/graph/dims';
import {
  axesFrom,
  broadcastShapes,
  describe,
  dot,
  equal,
  iota,
  multiply,
  reduce,
  reshape,
  select,
  sizeOf,
  transpose,
  type Value,
} from '@tensorport/graph/ir';
import { allOf, operator } from './operator.js';

/** Each is compared with all the others. */
const MAX_OPERANDS = 64;
/** Room for a letter and some spaces for each axis of each. */
const MAX_EQUATION = 2 ** 15;
const ELLIPSIS = '...';
const SUBSCRIPTS = /^[a-z]*(\.\.\.[a-z]*)?$/i;

/** A letter, or for an axis under an ellipsis its position from the end of that, such as -1. */
type Label = string | number;

/** A tensor with a label for each axis. */
interface Term {
  readonly value: Value;
  readonly labels: readonly Label[];
}

export const Einsum = operator([1, Infinity], ({ inputs, attributes }) => {
  const equation = attributes.get('equation', 'strings')?.[0];
  if (equation === undefined) throw badFile('the attribute "equation" is missing');
  if (inputs.length > MAX_OPERANDS) {
    throw tooMuch(`it can have ${MAX_OPERANDS} inputs, not ${inputs.length}`);
  }
  const { terms: given, output } = parse(equation, allOf(inputs));
  const terms = withoutRepeats(given.map(diagonal));
  const product = terms.reduce((a, b, at) =>
    contract(a, b, [...output, ...terms.slice(at + 1).flatMap(({ labels }) => labels)]),
  );
  return arranged(summedTo(product, output), output);
});

function parse(equation: string, operands: readonly Value[]): { terms: Term[]; output: Label[] } {
  const refuse = (problem: string): Error => badFile(`the equation ${quote(equation)} ${problem}`);
  if (equation.length > MAX_EQUATION) throw refuse('is longer than any operands need');
  const [left = '', right, ...extra] = equation.replaceAll(' ', '').split('->');
  const texts = left.split(',');
  if (extra.length > 0 || ![...texts, right ?? ''].every((text) => SUBSCRIPTS.test(text))) {
    throw refuse('is malformed');
  }
  if (texts.length !== operands.length) {
    throw refuse(`has ${texts.length} terms for ${operands.length} inputs`);
  }
  const terms = operands.map((value, at) => termOf(texts[at] as string, value));
  const all = terms.flatMap(({ labels }) => labels);
  const isSingle = (label: Label): boolean => all.indexOf(label) === all.lastIndexOf(label);
  const letters = all.filter((label) => typeof label === 'string');
  const hidden = new Set(all.filter((label) => typeof label === 'number')).size;
  const output = labelsOf(right ?? ELLIPSIS + letters.filter(isSingle).sort().join(''), hidden);
  if (new Set(output).size < output.length || !output.every((label) => all.includes(label))) {
    throw refuse('has an output letter that is repeated, or that no input has');
  }
  return { terms, output };
}

function termOf(text: string, value: Value): Term {
  const hidden = value.shape.length - text.replace(ELLIPSIS, '').length;
  if (hidden === 0 || (hidden > 0 && text.includes(ELLIPSIS))) {
    return { value, labels: labelsOf(text, hidden) };
  }
  throw invalid(`the subscripts ${quote(text)} do not suit ${describe(value)}`);
}

/** An ellipsis stands for `hidden` axes. */
function labelsOf(text: string, hidden: number): Label[] {
  const [before = '', after] = text.split(ELLIPSIS);
  return after === undefined ? [...before] : [...before, ...axesFrom(-hidden, hidden), ...after];
}

/** The term with each label once. */
function diagonal({ value, labels }: Term): Term {
  const second = labels.findIndex((label, axis) => labels.indexOf(label) < axis);
  if (second < 0) return { value, labels };
  const first = labels.indexOf(labels[second] as Label);
  if (!dims.equal(sizeOf(value, first), sizeOf(value, second))) {
    throw invalid(`axes ${first} and ${second} of ${describe(value)} share a letter, but differ`);
  }
  const isOn = equal(iota('int64', value.shape, first), iota('int64', value.shape, second));
  return diagonal({
    value: reduce(select(isOn, value, 0), 'add', [second]),
    labels: labels.toSpliced(second, 1),
  });
}

/** Drops each axis of size 1 that broadcasts, which leaves one size for each label. */
function withoutRepeats(terms: readonly Term[]): Term[] {
  const fullSize = (label: Label): dims.Dim => {
    const holders = terms.filter(({ labels }) => labels.includes(label));
    return broadcastShapes(holders.map((term) => sizesOf(term, [label])))[0] as dims.Dim;
  };
  return terms.map((term) => {
    const labels = term.labels.filter((label, axis) =>
      dims.equal(sizeOf(term.value, axis), fullSize(label)),
    );
    return { value: reshape(term.value, sizesOf(term, labels)), labels };
  });
}

/** The product of two terms, summed over all labels but those that are `needed`. */
function contract(first: Term, second: Term, needed: readonly Label[]): Term {
  const a = summedTo(first, [...needed, ...second.labels]);
  const b = summedTo(second, [...needed, ...first.labels]);
  const shared = a.labels.filter((label) => b.labels.includes(label));
  const [inner, rows, columns] = [
    without(shared, needed),
    without(a.labels, shared),
    without(b.labels, shared),
  ];
  const batch = without(shared, inner);
  const labels = [...batch, ...rows, ...columns];
  if (inner.length === 0) {
    return { value: multiply(arranged(a, labels), arranged(b, labels)), labels };
  }
  const outer = sizesOf(a, [...batch, ...rows]);
  const depth = dims.product(sizesOf(a, inner));
  const product = dot(
    reshape(arranged(a, [...batch, ...rows, ...inner]), [...outer, depth]),
    reshape(arranged(b, [...batch, ...inner, ...columns]), [
      ...sizesOf(a, batch),
      depth,
      dims.product(sizesOf(b, columns)),
    ]),
  );
  return { value: reshape(product, [...outer, ...sizesOf(b, columns)]), labels };
}

function summedTo({ value, labels }: Term, kept: readonly Label[]): Term {
  const summed = without(labels, kept);
  const axes = summed.map((label) => labels.indexOf(label));
  return { value: reduce(value, 'add', axes), labels: without(labels, summed) };
}

/** The term's tensor with its axes in this order, and a size of 1 for each label that it lacks. */
function arranged(term: Term, order: readonly Label[]): Value {
  const axes = order.map((label) => term.labels.indexOf(label)).filter((axis) => axis >= 0);
  return reshape(transpose(term.value, axes), sizesOf(term, order));
}

function sizesOf({ value, labels }: Term, wanted: readonly Label[]): dims.Dim[] {
  return wanted.map((label) => value.shape[labels.indexOf(label)] ?? 1);
}

function without(labels: readonly Label[], others: readonly Label[]): Label[] {
  return labels.filter((label) => !others.includes(label));
}
