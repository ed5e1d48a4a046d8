// Runs a template on `@huggingface/jinja`, within a budget, and as Jinja2 would where the two differ:
// in how values print and compare, and in a loop's scope, `break` and `continue`.

import type { Budget } from './budget.js';
import { type Builtin, contains, FILTERS, METHODS, TESTS } from './builtins.js';
import { GLOBALS } from './globals.js';
import { Interpreter, type Node, parseTemplate, Scope, type Value } from './jinja.js';
import { areEqual, isTrue, itemsOf, textOf, toList, toValue } from './values.js';

type Jump = 'Break' | 'Continue';

/** The statements that print nothing, where an expression that gives nothing prints `None`. */
const SILENT = ['Set', 'Macro', 'Comment'];
/** The filters whose work does not grow with what a list holds. */
const SHALLOW = ['length', 'count', 'first', 'last', 'default', 'd'];

export class ChatTemplate {
  readonly #program: Node;

  constructor(source: string) {
    const program = parseTemplate(source);
    takeOverBlocks(program, (fields) =>
      Object.assign(Object.create(Object.getPrototypeOf(program)), fields),
    );
    this.#program = program;
  }

  render(variables: Readonly<Record<string, unknown>>, budget: Budget): string {
    const scope = new Scope();
    for (const [name, value] of Object.entries({ ...variables, ...GLOBALS })) {
      scope.variables.set(name, toValue(value));
    }
    return textOf(new Renderer(budget).evaluate(this.#program, scope));
  }
}

/** Wraps each list of statements in a node that only our `evaluate` knows. */
function takeOverBlocks(node: Node, make: (fields: Partial<Node>) => Node): void {
  for (const key of ['body', 'alternate', 'defaultBlock'] as const) {
    if (!Array.isArray(node[key])) continue;
    for (const statement of node[key]) takeOverBlocks(statement, make);
    const type = node.type === 'For' && key === 'body' ? 'Iteration' : 'Block';
    if (node.type !== 'If') node[key] = [make({ type, body: node[key] })];
  }
  if (node.type !== 'For') return;
  const { iterable } = node;
  if (iterable.type === 'SelectExpression')
    iterable.lhs = make({ type: 'Items', operand: iterable.lhs });
  else node.iterable = make({ type: 'Items', operand: iterable });
}

function known(value: Value): Node {
  return { type: 'Known', value } as Node;
}

class Renderer extends Interpreter {
  readonly #budget: Budget;
  /** The scopes of the loops that have met `break`. */
  readonly #broken = new WeakSet<Scope>();

  constructor(budget: Budget) {
    super();
    this.#budget = budget;
  }

  override evaluate(node: Node | undefined, scope: Scope): Value {
    const value: Value = (node && this.#own(node, scope)) ?? super.evaluate(node, scope);
    this.#budget.accept(value);
    return value;
  }

  #own(node: Node, scope: Scope): Value | undefined {
    switch (node.type) {
      case 'Known':
        return node.value as Value;
      case 'Block':
      case 'Iteration':
        return this.#block(node, scope);
      case 'Items':
        return toList(itemsOf(this.evaluate(node.operand, scope)));
      case 'BinaryExpression':
        return this.#binary(node, scope);
      case 'TestExpression':
        return this.#test(node, scope);
      case 'FilterExpression':
        return this.#filter(node.filter, this.evaluate(node.operand, scope), scope);
      case 'FilterStatement':
        return this.#filter(node.filter, this.evaluate(node.body[0], scope), scope);
      case 'CallExpression':
        return this.#method(node, scope);
      default:
        return undefined;
    }
  }

  #block({ type, body }: Node, scope: Scope): Value {
    const output = { text: '' };
    if (type === 'Block') this.#run(body, scope, output);
    else if (!this.#broken.has(scope) && this.#run(body, new Scope(scope), output) === 'Break') {
      this.#broken.add(scope);
    }
    // The library joins the iterations of a loop where no length can be checked.
    this.#budget.spend(output.text.length / 16);
    return toValue(output.text);
  }

  #run(statements: readonly Node[], scope: Scope, output: { text: string }): Jump | undefined {
    for (const node of statements) {
      if (node.type === 'Break' || node.type === 'Continue') return node.type;
      if (node.type === 'If') {
        const jump = this.#run(
          isTrue(this.evaluate(node.test, scope)) ? node.body : node.alternate,
          scope,
          output,
        );
        if (jump) return jump;
        continue;
      }
      const value = this.evaluate(node, scope);
      if (!SILENT.includes(node.type)) output.text += this.#written(value);
      this.#budget.checkLength(output.text.length);
    }
    return undefined;
  }

  #written(value: Value): string {
    this.#budget.checkWritten(value);
    return textOf(value);
  }

  #binary(node: Node, scope: Scope): Value | undefined {
    const operator = node.operator.value;
    if (operator === 'and' || operator === 'or') return undefined;
    const [left, right] = [this.evaluate(node.left, scope), this.evaluate(node.right, scope)];
    if (operator === '~') return toValue(this.#written(left) + this.#written(right));
    if (operator === '==' || operator === '!=' || operator.endsWith('in')) {
      // Comparing goes no further than the left side does.
      this.#budget.checkWritten(left);
      const holds = operator.endsWith('in') ? contains(right, left) : areEqual(left, right);
      return toValue(holds === (operator === '==' || operator === 'in'));
    }
    const [a, b] = [left.value, right.value];
    if (operator === '*' && typeof a === 'string' && typeof b === 'number') {
      this.#budget.checkLength(a.length * b);
      return toValue(a.repeat(Math.max(0, b)));
    }
    if (operator === '+' && (typeof a === 'string') !== (typeof b === 'string')) {
      throw new Error(`${left.type} and ${right.type} cannot be added`);
    }
    return super.evaluate({ ...node, left: known(left), right: known(right) }, scope);
  }

  #test({ operand, test, negate }: Node, scope: Scope): Value | undefined {
    const holds = TESTS.get(test.value as string);
    return holds && toValue(holds(this.evaluate(operand, scope), toValue(undefined)) !== negate);
  }

  #filter(filter: Node, operand: Value, scope: Scope): Value {
    const name = (filter.callee ?? filter).value as string;
    if (!SHALLOW.includes(name)) this.#budget.checkWritten(operand);
    const { value, args } = this.#call(FILTERS.get(name), operand, filter.args ?? [], scope);
    const left = { type: 'FilterExpression', operand: known(operand), filter: { ...filter, args } };
    return value ?? super.evaluate(left as Node, scope);
  }

  #method(node: Node, scope: Scope): Value | undefined {
    const { callee } = node;
    const isMethod = callee.type === 'MemberExpression' && !callee.computed;
    const method = isMethod ? METHODS.get(callee.property.value as string) : undefined;
    if (!method) return undefined;
    const operand = this.evaluate(callee.object, scope);
    const isString = typeof operand.value === 'string';
    const { value, args } = this.#call(isString ? method : undefined, operand, node.args, scope);
    return (
      value ??
      super.evaluate({ ...node, args, callee: { ...callee, object: known(operand) } }, scope)
    );
  }

  /** Also gives the arguments as nodes that the library can evaluate again at no cost. */
  #call(
    builtin: Builtin | undefined,
    operand: Value,
    nodes: Node[],
    scope: Scope,
  ): { value?: Value | undefined; args: Node[] } {
    if (!builtin) return { args: nodes };
    const [args, named] = [[] as Value[], new Map<string, Value>()];
    const evaluated = nodes.map((node) => {
      const isNamed = node.type === 'KeywordArgumentExpression';
      const value = this.evaluate(isNamed ? (node.value as Node) : node, scope);
      this.#budget.checkWritten(value);
      if (isNamed) named.set(node.key.value as string, value);
      else args.push(value);
      return isNamed ? { ...node, value: known(value) } : known(value);
    });
    const applyFilter = (name: string, item: Value, given: readonly Value[]): Value => {
      const callee = { type: 'Identifier', value: name };
      const filter =
        given.length > 0 ? { type: 'CallExpression', callee, args: given.map(known) } : callee;
      return this.evaluate(
        { type: 'FilterExpression', operand: known(item), filter } as Node,
        scope,
      );
    };
    return {
      value: builtin({ operand, args, named, budget: this.#budget, applyFilter }),
      args: evaluated,
    };
  }
}
