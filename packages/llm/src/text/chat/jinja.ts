// What is used of `@huggingface/jinja`, whose own declarations do not resolve under Node's rules.

import * as jinja from '@huggingface/jinja';

export interface Value {
  readonly type: string;
  readonly value: unknown;
  readonly builtins: ReadonlyMap<string, Value>;
  __bool__(): { readonly value: boolean };
}

export interface Callable extends Value {
  readonly value: (args: Value[], scope: Scope) => Value;
}

/** A node of the library's syntax tree, or a `Block`, an `Iteration`, an `Items` or a `Known` of ours. */
export interface Node {
  type: string;
  value: unknown;
  body: Node[];
  alternate: Node[];
  defaultBlock: Node[];
  iterable: Node;
  lhs: Node;
  test: Node;
  left: Node;
  right: Node;
  operator: { value: string };
  operand: Node;
  filter: Node;
  callee: Node;
  args: Node[];
  key: Node;
  object: Node;
  property: Node;
  computed: boolean;
  negate: boolean;
}

export interface Scope {
  readonly variables: Map<string, Value>;
  readonly tests: ReadonlyMap<string, (operand: Value, other: Value) => boolean>;
  /** Declares a variable from plain data. */
  set(name: string, data: unknown): Value;
}

interface Evaluator {
  evaluate(node: Node | undefined, scope: Scope): Value;
}

export const Scope: new (parent?: Scope) => Scope = jinja.Environment;
export const Interpreter: new () => Evaluator = jinja.Interpreter;

/** With the options that transformers sets: `trim_blocks` and `lstrip_blocks`. */
export function parseTemplate(source: string): Node {
  // Jinja2 reads every kind of line end as a line feed.
  return new jinja.Template(source.replace(/\r\n?/g, '\n')).parsed;
}
