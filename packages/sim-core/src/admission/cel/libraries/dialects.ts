import { libraryOf } from "../language/library.ts";
import type { Dialect } from "../language/program.ts";
import { kyvernoLibrary } from "./kyverno.ts";
import { listLibrary } from "./lists.ts";
import { networkLibrary } from "./network.ts";
import { quantityLibrary, semverLibrary } from "./ordered.ts";
import { mathLibrary, standardLibrary } from "./standard.ts";
import { stringLibrary } from "./strings.ts";

// The first overload that fits wins, and the standard library has the ones that take anything.
const shared = [networkLibrary, quantityLibrary, semverLibrary, stringLibrary, listLibrary, standardLibrary];

export const KUBERNETES: Dialect = { library: libraryOf(...shared) };
export const KYVERNO: Dialect = { library: libraryOf(...shared, mathLibrary, kyvernoLibrary), lenientOrValue: true };
