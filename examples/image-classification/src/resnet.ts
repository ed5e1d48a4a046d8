import { fetchModelFile } from '@tensorport/hub';
import { GraphBuilder } from '@tensorport/onnx-builder';
import { openWeights, type Weights } from '@tensorport/weights-mmap';

/** The hub repository that holds the weights. */
export const RESNET_18 = 'timm/resnet18.a1_in1k';

const STAGES = ['layer1', 'layer2', 'layer3', 'layer4'];
const STATISTICS = ['weight', 'bias', 'running_mean', 'running_var'];

/**
 * ResNet-18 as the bytes of an ONNX file. It takes `pixels`, float32 `[batch, 3, height, width]`,
 * and gives `logits`, float32 `[batch, 1000]`. The first call downloads the weights (47 MB).
 */
export async function buildResNet18(): Promise<Uint8Array> {
  await using weights = await openWeights(await fetchModelFile(RESNET_18, 'model.safetensors'));
  return new ResNet(weights).toModel();
}

/** Writes the layers under the names that timm gives their weights. */
class ResNet {
  readonly #graph = new GraphBuilder();
  readonly #weights: Weights;

  constructor(weights: Weights) {
    this.#weights = weights;
  }

  toModel(): Uint8Array {
    const graph = this.#graph;
    let x = this.#stem(graph.input('pixels', 'float32', ['batch', 3, 'height', 'width']));
    for (const [index, stage] of STAGES.entries()) {
      x = this.#block(x, `${stage}.0`, index === 0 ? 1 : 2);
      x = this.#block(x, `${stage}.1`, 1);
    }
    const features = graph.apply('Flatten', [graph.apply('GlobalAveragePool', [x])]);
    const inputs = [features, this.#weight('fc.weight'), this.#weight('fc.bias')];
    graph.node('Gemm', inputs, ['logits'], { transB: 1 });
    graph.output('logits', 'float32', ['batch', ...this.#weights.info('fc.bias').shape]);
    return graph.toModel(17);
  }

  #stem(pixels: string): string {
    const x = this.#relu(this.#normalize(this.#convolve(pixels, 'conv1', 2), 'bn1'));
    const attributes = { kernel_shape: [3, 3], strides: [2, 2], pads: [1, 1, 1, 1] };
    return this.#graph.apply('MaxPool', [x], attributes);
  }

  #block(x: string, name: string, stride: number): string {
    const first = this.#normalize(this.#convolve(x, `${name}.conv1`, stride), `${name}.bn1`);
    const second = this.#convolve(this.#relu(first), `${name}.conv2`, 1);
    const shortcut = stride === 1 ? x : this.#downsample(x, `${name}.downsample`, stride);
    return this.#relu(this.#graph.apply('Add', [this.#normalize(second, `${name}.bn2`), shortcut]));
  }

  #downsample(x: string, name: string, stride: number): string {
    return this.#normalize(this.#convolve(x, `${name}.0`, stride), `${name}.1`);
  }

  #convolve(x: string, name: string, stride: number): string {
    const kernel = this.#weights.info(`${name}.weight`).shape.slice(2);
    return this.#graph.apply('Conv', [x, this.#weight(`${name}.weight`)], {
      kernel_shape: kernel,
      strides: [stride, stride],
      pads: [...kernel, ...kernel].map((size) => Math.floor(size / 2)),
    });
  }

  #normalize(x: string, name: string): string {
    const statistics = STATISTICS.map((part) => this.#weight(`${name}.${part}`));
    return this.#graph.apply('BatchNormalization', [x, ...statistics]);
  }

  #relu(x: string): string {
    return this.#graph.apply('Relu', [x]);
  }

  #weight(name: string): string {
    return this.#graph.weight(this.#weights.get(name), name);
  }
}
