// The stated limits on input. Each is above what real clusters need; docs/reference/input.md lists them.

export const MOST_FILE_BYTES = 500 * 1024 * 1024;
export const MOST_FILES = 20_000;
export const MOST_GLOB_STARS = 6;
export const DEEPEST_NESTING = 200;
/** Values that a document may gain by its aliases. */
export const MOST_ALIASED_VALUES = 2_000_000;
export const DEEPEST_INCLUDES = 16;
export const MOST_OBJECTS = 1_000_000;
export const MOST_NODES = 50_000;
export const MOST_REPLICAS = 500_000;
/** Reading stops after this many mistakes. */
export const MOST_PROBLEMS = 100;
