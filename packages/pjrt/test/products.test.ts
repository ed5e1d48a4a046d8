import { expect, test } from 'vitest';
import { NEWER_PLUGIN, whyNoNewerPlugin } from './newer-plugin.js';
import { connect, floats, largestDifference, multiply, noise, stablehlo } from './programs.js';

// With its default settings the plugin keeps a right operand by its address, and uses it again for
// a new buffer that lands there.
test.for(['default', 'newer'])(
  'a product on the %s plugin uses its own right operand',
  async (which, { skip }) => {
    if (which === 'newer' && whyNoNewerPlugin) skip(whyNoNewerPlugin);
    const client = await connect({ plugin: which === 'newer' ? NEWER_PLUGIN : 'cpu' });
    const executable = await client.compile(
      stablehlo(`
      func.func @main(%x: tensor<128x384xf32>, %w: tensor<384x384xf32>) -> tensor<128x384xf32> {
        %y = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0]
          : (tensor<128x384xf32>, tensor<384x384xf32>) -> tensor<128x384xf32>
        return %y : tensor<128x384xf32>
      }`),
    );
    const x = noise(128 * 384, 0);
    const left = await client.tensor(floats([128, 384], x));
    for (let round = 1; round <= 40; round++) {
      const weights = noise(384 * 384, round);
      const [product] = await executable.run([left, floats([384, 384], weights)]);
      const firstRow = await product.as('float32').read({ length: 384 });
      product.dispose();
      const expected = multiply(x, weights, [1, 384, 384]);
      expect(largestDifference(firstRow, expected), `round ${round}`).toBeLessThan(1e-3);
    }
  },
);
