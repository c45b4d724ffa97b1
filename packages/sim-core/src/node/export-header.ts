// The comment that opens an exported scenario. Its checksum shows whether anybody has edited the file since.
import { hashText } from "../support/hash.ts";

const OPENING = /^# Found by simsched drill\./m;
const CHECKSUM_LINE = /^# Checksum \(--export keeps this file once it is edited\): (\w+)\n/m;

const checksumOf = (text: string) => hashText(text).toString(36);

export function withExportHeader(scenario: string, command: string): string {
  const advice = `# Found by simsched drill. Add candidate fixes under \`variants\`, then:\n#   ${command}\n`;
  const checksum = checksumOf(`${advice}\n${scenario}`);
  return `${advice}# Checksum (--export keeps this file once it is edited): ${checksum}\n\n${scenario}`;
}

export const isExport = (text: string): boolean => OPENING.test(text);

export function isUneditedExport(given: string): boolean {
  // Git may have changed the line ends.
  const text = given.replaceAll("\r\n", "\n");
  return CHECKSUM_LINE.exec(text)?.[1] === checksumOf(text.replace(CHECKSUM_LINE, ""));
}
