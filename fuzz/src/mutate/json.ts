import type { Random } from '../random.js';
import { mutateBytes } from './bytes.js';
import { mutateText } from './text.js';

/** A member of an object, or an item of a list. */
interface Slot {
  readonly holder: object;
  readonly key: string;
}

/** Mostly gives JSON that is well formed, with values of the wrong size, kind or place. */
export function mutateJson(json: Uint8Array, random: Random): Buffer {
  const text = Buffer.from(json).toString();
  if (random.oneIn(12)) return mutateBytes(json, random);
  if (random.oneIn(8)) return Buffer.from(mutateText(text, random));

  const root: unknown[] = [JSON.parse(text)];
  const slots = slotsIn(root);
  const change = (edit: (slot: Slot, old: unknown) => void) => (): void => {
    const slot = random.pick(slots);
    edit(slot, valueIn(slot));
  };
  const vary = change((slot, old) => put(slot, alike(old, random)));
  random.apply([
    vary,
    vary,
    vary,
    change((slot) => put(slot, random.pick([null, true, -1, 0.5, 'x', [], {}, [[]], [null]]))),
    change((slot) => put(slot, structuredClone(valueIn(random.pick(slots))))),
    change(({ holder }, old) => put({ holder, key: freshKey(holder, random) }, old)),
    change(({ holder, key }) =>
      Array.isArray(holder) ? holder.splice(Number(key), 1) : Reflect.deleteProperty(holder, key),
    ),
  ]);
  return Buffer.from(JSON.stringify(root[0] ?? null));
}

function slotsIn(holder: unknown): Slot[] {
  if (typeof holder !== 'object' || holder === null) return [];
  return Object.entries(holder).flatMap(([key, value]) => [{ holder, key }, ...slotsIn(value)]);
}

function valueIn({ holder, key }: Slot): unknown {
  return Reflect.get(holder, key);
}

/** An assignment would take `__proto__` for the prototype. */
function put({ holder, key }: Slot, value: unknown): void {
  const open = { enumerable: true, writable: true, configurable: true };
  Object.defineProperty(holder, key, { value, ...open });
}

function freshKey(holder: object, random: Random): string {
  return Array.isArray(holder) ? String(holder.length) : random.name();
}

/** Another value of the same kind. */
function alike(old: unknown, random: Random): unknown {
  if (typeof old === 'number') return Number(random.integer(BigInt(Math.trunc(old))));
  if (typeof old === 'string') return random.name();
  if (!Array.isArray(old)) return old === null ? 1 : !old;
  const isSmall = JSON.stringify(old).length < 1000;
  return Array.from({ length: isSmall ? random.pick([0, 2, 70]) : 0 }, () => old).flat();
}
