/** 32-bit FNV-1a over code units. */
export function hashText(text: string, seed = 0x811c9dc5): number {
  let hash = seed;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

/** Folds a 32-bit value into a hash, so that each input bit changes about half of the output. */
export function mixHash(hash: number, value: number): number {
  let mixed = (Math.imul(hash, 0x9e3779b1) + value + 0x7f4a7c15) | 0;
  mixed = Math.imul(mixed ^ (mixed >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return (mixed ^ (mixed >>> 16)) >>> 0;
}

/** The characters of Kubernetes' generated names: no vowels, so no words. */
export const NAME_ALPHABET = "bcdfghjklmnpqrstvwxz2456789";
