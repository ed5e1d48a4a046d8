import { inspect } from 'node:util';
import { Tensor as CommonTensor } from 'onnxruntime-common';

/** What is used of onnxruntime-common's class, whose overloads a subclass cannot restate. */
interface Fields {
  cpuData: unknown;
  dispose(): void;
  reshape(dims: readonly number[]): Fields;
}

const Base = CommonTensor as unknown as new (...args: unknown[]) => Fields;

/**
 * Up to onnxruntime 1.16 `data` is a field, and libraries of that time copy it with `Object.assign`.
 * Later ones assign to `cpuData`, so it leads there.
 */
const OWN_DATA: PropertyDescriptor & ThisType<Fields> = {
  enumerable: true,
  configurable: true,
  get: Object.getOwnPropertyDescriptor(Base.prototype, 'data')?.get,
  set(data: unknown) {
    this.cpuData = data;
  },
};

function showData(tensor: Fields): Fields {
  return tensor.cpuData ? Object.defineProperty(tensor, 'data', OWN_DATA) : tensor;
}

/** The fields that onnxruntime-common's own class has. */
function fieldsOf(tensor: object): object {
  return Object.fromEntries(Object.entries(tensor).filter(([key]) => key !== 'data'));
}

/** onnxruntime-common's class, with `data` among its own properties. */
export class Tensor extends Base {
  /** Whatever is a Tensor to onnxruntime-node is one here. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: a subclass inherits this method.
    return Function.prototype[Symbol.hasInstance].call(this === Tensor ? Base : this, value);
  }

  constructor(...args: unknown[]) {
    super(...args);
    showData(this);
  }

  override reshape(dims: readonly number[]): Fields {
    return showData(Object.setPrototypeOf(super.reshape(dims), Tensor.prototype));
  }

  /** `data` throws from now on, which copying the fields must not. */
  override dispose(): void {
    super.dispose();
    Reflect.deleteProperty(this, 'data');
  }

  toJSON(): object {
    return fieldsOf(this);
  }

  /** Node prints an accessor as `[Getter/Setter]`. */
  [inspect.custom](): object {
    return Object.setPrototypeOf(fieldsOf(this), Base.prototype);
  }
}
