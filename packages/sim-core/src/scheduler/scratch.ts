/**
 * A buffer that is used again by each call, since making a typed array per pod costs more than scoring it.
 * It has at least that length. It starts with zeros, and then holds whatever was last written to it.
 */
export function scratch<Buffer extends Int32Array | Float64Array>(
  Type: new (length: number) => Buffer,
): (length: number) => Buffer {
  let buffer = new Type(0);
  return (length) => {
    if (buffer.length < length) buffer = new Type(length * 2);
    return buffer;
  };
}
