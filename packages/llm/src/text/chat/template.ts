// Runs a template on `@huggingface/jinja`, within a budget, and as Jinja2 would where the two differ:
// in how values print and compare, and in a loop's scope, `break` and `continue`.

import type { Budget } from './budget.js';
import { type Builtin, type Call, contains, FILTERS, METHODS, TESTS } from './builtins.js';
import { GLOBALS } from './globals.js';
import {
  type Callable,
  Interpreter,
  type Node,
  parseTemplate,
  Scope,
  type Value,
} from './jinja.js';
import { areEqual, isTrue, itemsOf, textOf, toList, toValue } from './values.js';

type Jump = 'Break' | 'Continue';

/** The statements that print nothing, where an expression that gives nothing prints `None`. */
const SILENT = ['Set', 'Macro', 'Comment'];
/** The filters whose work does not grow with what a list holds. */
const SHALLOW = ['length', 'count', 'first', 'last', 'default', 'd'];
const MAPPING_METHODS = ['get', 'items', 'keys', 'values'];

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
        return this.#items(node, scope);
      case 'BinaryExpression':
        return this.#binary(node, scope);
      case 'TestExpression':
        return this.#test(node, scope);
      case 'FilterExpression':
        return this.#filter(node.filter, this.evaluate(node.operand, scope), scope);
      case 'FilterStatement':
        return this.#filter(node.filter, this.evaluate(node.body[0], scope), scope);
      case 'MemberExpression':
        return this.#member(node, scope);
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

  /** The library unpacks only lists into a loop's variables, and no tuples. */
  #items({ operand }: Node, scope: Scope): Value {
    const items = itemsOf(this.evaluate(operand, scope));
    this.#budget.spend(items.length);
    return toList(items.map((item) => (item.type === 'TupleValue' ? toList(itemsOf(item)) : item)));
  }

  /** After a dot, a mapping's method comes before its key, which matters for a schema's `items`. */
  #member(node: Node, scope: Scope): Value {
    const object = this.evaluate(node.object, scope);
    const { computed, property } = node;
    const leave = (own: Node): Value =>
      super.evaluate({ ...node, object: known(object), property: own }, scope);
    if (property.type === 'SliceExpression') return leave(property);
    const given = computed ? this.evaluate(property, scope) : undefined;
    const key = (given ?? property).value as string;
    if (object.type !== 'ObjectValue') {
      const own = object.type === 'StringValue' && METHODS.get(key);
      return own ? this.#bind(own, object, key) : leave(given ? known(given) : property);
    }
    const held = (object.value as Map<string, Value>).get(key);
    const method =
      computed && held ? undefined : MAPPING_METHODS.includes(key) && object.builtins.get(key);
    return method || (held ?? toValue(undefined));
  }

  #test({ operand, test, negate }: Node, scope: Scope): Value | undefined {
    const holds = TESTS.get(test.value as string);
    return holds && toValue(holds(this.evaluate(operand, scope), toValue(undefined)) !== negate);
  }

  #filter(filter: Node, operand: Value, scope: Scope): Value {
    const name = (filter.callee ?? filter).value as string;
    if (!SHALLOW.includes(name)) this.#budget.checkWritten(operand);
    const builtin = FILTERS.get(name);
    const leave = (args: Node[]): Value =>
      super.evaluate(
        { type: 'FilterExpression', operand: known(operand), filter: { ...filter, args } } as Node,
        scope,
      );
    if (!builtin) return leave(filter.args);
    const [args, named] = [[] as Value[], new Map<string, Value>()];
    const evaluated = (filter.args ?? []).map((node) => {
      const isNamed = node.type === 'KeywordArgumentExpression';
      const value = this.evaluate(isNamed ? (node.value as Node) : node, scope);
      if (isNamed) named.set(node.key.value as string, value);
      else args.push(value);
      return isNamed ? { ...node, value: known(value) } : known(value);
    });
    return this.#call(builtin, { operand, args, named }, scope) ?? leave(evaluated);
  }

  /** A string's method as a value. Named arguments come last, as a mapping. */
  #bind(method: Builtin, operand: Value, name: string): Value {
    const value = (all: Value[], scope: Scope): Value => {
      const last = all.at(-1);
      const named =
        last?.type === 'KeywordArgumentsValue' ? (last.value as Map<string, Value>) : undefined;
      const given = { operand, args: named ? all.slice(0, -1) : all, named: named ?? new Map() };
      return (
        this.#call(method, given, scope) ??
        (operand.builtins.get(name) as Callable).value(all, scope)
      );
    };
    return Object.assign(toValue(value), { value });
  }

  #call(
    builtin: Builtin,
    given: Pick<Call, 'operand' | 'args' | 'named'>,
    scope: Scope,
  ): Value | undefined {
    for (const value of [...given.args, ...given.named.values()]) this.#budget.checkWritten(value);
    const applyFilter = (name: string, item: Value, args: readonly Value[]): Value => {
      const callee = { type: 'Identifier', value: name };
      const filter =
        args.length > 0 ? { type: 'CallExpression', callee, args: args.map(known) } : callee;
      return this.evaluate(
        { type: 'FilterExpression', operand: known(item), filter } as Node,
        scope,
      );
    };
    return builtin({ ...given, budget: this.#budget, applyFilter });
  }
}
