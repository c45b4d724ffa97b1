// The package's root would also load its other generators, and `node:crypto`.
declare module "seedrandom/lib/alea.js" {
  export default function alea(seed: string): () => number;
}
