// Scenarios are YAML 1.2. Manifests are read as kubectl reads them: YAML 1.1, without its dates and base-60 numbers.
import type { ScalarTag } from "yaml";

export type Dialect = "scenario" | "manifest";

/** What a manifest's plain scalars mean beyond YAML 1.2. Both parsers use these. */
export const KUBECTL_SCALARS = [
  {
    tag: "tag:yaml.org,2002:bool",
    default: true,
    test: /^(?:[yYnN]|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF|[Tt]rue|TRUE|[Ff]alse|FALSE)$/,
    resolve: (text: string) => /^(?:y|t|on)/i.test(text),
  },
  {
    tag: "tag:yaml.org,2002:int",
    default: true,
    test: /^(?:[-+]_*)?(?:0x_*[\da-f][\da-f_]*|0b_*[01][01_]*|0o_*[0-7][0-7_]*|\d[\d_]*)$/i,
    resolve(text: string) {
      const size = Number(text.replace(/[-+_]/g, "").replace(/^0(?=[0-7]+$)/, "0o"));
      return text.startsWith("-") ? -size : size;
    },
  },
  {
    tag: "tag:yaml.org,2002:float",
    default: true,
    test: /^[-+]?(?:\d[\d_]*(?:\.[\d_]*)?|\.\d[\d_]*)(?:[eE][-+]?\d+)?$/,
    // One that is out of range stays text, such as the commit 12e4567.
    resolve: (text: string) => [Number(text.replaceAll("_", ""))].find(Number.isFinite) ?? text,
  },
] satisfies ScalarTag[];
