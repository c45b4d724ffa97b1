// Scenarios are YAML 1.2. Manifests are read as kubectl reads them: YAML 1.1, without its dates and base-60 numbers.
import { boolYaml11Tag, CORE_SCHEMA, defineScalarTag, mergeTag, NOT_RESOLVED } from "js-yaml";

const INTEGER = /^([-+]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+|\d+)$/i;

const kubectlIntTag = defineScalarTag("tag:yaml.org,2002:int", {
  implicit: true,
  implicitFirstChars: [..."+-0123456789"],
  resolve(source) {
    const [, sign, digits] = INTEGER.exec(source.replaceAll("_", "")) ?? [];
    if (digits === undefined) return NOT_RESOLVED;
    const size = Number(/^0[0-7]+$/.test(digits) ? `0o${digits}` : digits);
    return sign === "-" ? -size : size;
  },
  identify: Number.isInteger,
});

export const SCENARIO_SCHEMA = CORE_SCHEMA.withTags(mergeTag);
export const MANIFEST_SCHEMA = SCENARIO_SCHEMA.withTags(boolYaml11Tag, kubectlIntTag);
