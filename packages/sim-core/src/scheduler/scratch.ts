/**
 * A buffer that is used again by each call, since making a typed array per pod costs more than scoring it.
 * It comes with at least `length` zeros, and is good until the next call.
 */
export function scratch<Buffer extends Int32Array | Float64Array>(
  Type: new (length: number) => Buffer,
): (length: number) => Buffer {
  let buffer = new Type(0);
  return (length) => {
    if (buffer.length < length) buffer = new Type(length * 2);
    else buffer.fill(0, 0, length);
    return buffer;
  };
}
