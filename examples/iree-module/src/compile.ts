// The step for the developer's machine, which has @tensorport/iree-compiler.

import { writeFile } from 'node:fs/promises';
import { compileModule } from '@tensorport/iree';

/** The Euclidean length of a vector of any size. */
const SOURCE = `
  func.func @length(%x: tensor<?xf32>) -> tensor<f32> {
    %squares = stablehlo.multiply %x, %x : tensor<?xf32>
    %zero = stablehlo.constant dense<0.0> : tensor<f32>
    %sum = stablehlo.reduce(%squares init: %zero) applies stablehlo.add across dimensions = [0]
      : (tensor<?xf32>, tensor<f32>) -> tensor<f32>
    %length = stablehlo.sqrt %sum : tensor<f32>
    return %length : tensor<f32>
  }`;

const [path = 'length.vmfb'] = process.argv.slice(2);
await writeFile(path, await compileModule(SOURCE, { target: { cpu: 'generic' } }));
console.log(`Wrote ${path}`);
