/**
 * A buffer that is used again by each call, since making a typed array per pod costs more than scoring it.
 * It has at least that length. It starts with zeros, and then holds whatever was last written to it.
 */
export function scratch(): (length: number) => Int32Array {
  let buffer = new Int32Array(0);
  return (length) => {
    if (buffer.length < length) buffer = new Int32Array(length * 2);
    return buffer;
  };
}
