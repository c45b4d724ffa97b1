// Offsets into a node's row of `Cluster.rows`, which fills one cache line.
export const CPU = 0;
export const MEMORY = 1;
export const PODS = 2;
export const USED_CPU = 3;
export const USED_MEMORY = 4;
export const USED_PODS = 5;
export const SCORED_CPU = 6;
export const SCORED_MEMORY = 7;
export const ROW = 8;
