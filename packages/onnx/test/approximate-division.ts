// A double of a GPU: the CPU's client, with every quotient of floats two units off in its last place.

const DIVISION = /^ *(%\d+) = ("stablehlo\.divide".* -> \((tensor<(.*)f(32|64)>)\))$/gm;

function moved(source, units) {
  return source.replace(DIVISION, (_, name, operation, floats, sizes, width) => {
    const [own, integers] = [`%q${name.slice(1)}`, `tensor<${sizes}i${width}>`];
    return `${own} = ${operation}
      ${own}_bits = stablehlo.bitcast_convert ${own} : (${floats}) -> ${integers}
      ${own}_units = stablehlo.constant dense<${units}> : ${integers}
      ${own}_sum = stablehlo.add ${own}_bits, ${own}_units : ${integers}
      ${own}_moved = stablehlo.bitcast_convert ${own}_sum : (${integers}) -> ${floats}
      ${own}_twice = stablehlo.add ${own}, ${own} : ${floats}
      ${own}_moves = stablehlo.compare LT, ${own}, ${own}_twice, FLOAT : (${floats}, ${floats}) -> tensor<${sizes}i1>
      ${own}_falls = stablehlo.compare GT, ${own}, ${own}_twice, FLOAT : (${floats}, ${floats}) -> tensor<${sizes}i1>
      ${own}_isPlain = stablehlo.or ${own}_moves, ${own}_falls : tensor<${sizes}i1>
      ${name} = stablehlo.select ${own}_isPlain, ${own}_moved, ${own} : tensor<${sizes}i1>, ${floats}`;
  });
}

/** Zeros, infinities and NaN stay as they are. */
export function withApproximateDivision(client, platform, units) {
  const own = {
    platform,
    compile: ({ format, source }, options) =>
      client.compile({ format, source: moved(source, units) }, options),
  };
  return new Proxy(client, {
    get(target, name) {
      const member = own[name] ?? target[name];
      return typeof member === 'function' ? member.bind(target) : member;
    },
  });
}
