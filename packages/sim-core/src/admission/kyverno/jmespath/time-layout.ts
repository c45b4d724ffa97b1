// Go's time layouts, which spell a format as the moment Mon Jan 2 15:04:05 MST 2006.
import { HOUR_MS, MINUTE_MS } from "../../../support/duration.ts";
import { RuleError } from "../faults.ts";

export interface Moment {
  unixMs: number;
  /** Of the zone that it was written in. */
  offsetMs: number;
}

type Part = "year" | "month" | "day" | "hour" | "minute" | "second" | "half" | "offset" | "ignored";

const RFC_3339 = "2006-01-02T15:04:05Z07:00";
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
/** Longer spellings come before those that they start with. */
const ELEMENTS: [inLayout: RegExp, inText: RegExp, part: Part][] = [
  [/^Jan(?:uary)?/, /^[A-Za-z]{3,9}/, "month"],
  [/^(?:Mon(?:day)?|MST)/, /^[A-Za-z]{3,9}/, "ignored"],
  [/^2006/, /^\d{4}/, "year"],
  [/^[Z-]07(?::?00)?/, /^(?:Z|[+-]\d\d(?::?\d\d)?)/, "offset"],
  [/^[.,](?:0+|9+)(?!\d)/, /^/, "ignored"],
  [/^06/, /^\d\d/, "year"],
  [/^(?:15|0?3)/, /^\d\d?/, "hour"],
  [/^0?1/, /^\d\d?/, "month"],
  [/^[0_]?2/, /^ ?\d\d?/, "day"],
  [/^0?4/, /^\d\d?/, "minute"],
  [/^0?5/, /^\d\d?(?:[.,]\d+)?/, "second"],
  [/^(?:PM|pm)/, /^[AP]M/i, "half"],
];

const unreadable = () => new RuleError("the time does not fit its layout");

function readParts(text: string, layout: string): Partial<Record<Part, string>> {
  const parts: Partial<Record<Part, string>> = {};
  let [restOfText, restOfLayout] = [text, layout];
  while (restOfLayout !== "") {
    const element = ELEMENTS.find(([inLayout]) => inLayout.test(restOfLayout));
    const spelling = element ? element[0].exec(restOfLayout)![0] : restOfLayout[0]!;
    const found = element ? element[1].exec(restOfText)?.[0] : spelling;
    if (found === undefined || !restOfText.startsWith(found)) throw unreadable();
    if (element) parts[element[2]] = found;
    [restOfText, restOfLayout] = [restOfText.slice(found.length), restOfLayout.slice(spelling.length)];
  }
  if (restOfText !== "") throw unreadable();
  return parts;
}

/** An empty layout means RFC 3339. A zone given by name counts as UTC, as it does in a Go program that runs in UTC. */
export function parseMoment(text: string, layout: string): Moment {
  const parts = readParts(text, layout || RFC_3339);
  const { year = "0000", month = "1", day = "1", hour = "0", minute = "0", second = "0", half, offset = "Z" } = parts;
  const century = year.length > 2 ? 0 : Number(year) < 69 ? 2000 : 1900;
  const monthIndex = /^\d/.test(month) ? Number(month) - 1 : MONTHS.indexOf(month.slice(0, 3).toLowerCase());
  const hours = half ? (Number(hour) % 12) + (/^p/i.test(half) ? 12 : 0) : Number(hour);
  const seconds = Number(second.replace(",", "."));
  const date = new Date(0);
  date.setUTCFullYear(century + Number(year), monthIndex, Number(day));
  if (date.getUTCMonth() !== monthIndex || hours > 23 || Number(minute) > 59 || seconds >= 60) throw unreadable();
  const [, sign, offsetHours = 0, offsetMinutes = 0] = /^([+-])(\d\d):?(\d\d)?/.exec(offset) ?? [];
  const offsetMs = (sign === "-" ? -1 : 1) * (Number(offsetHours) * HOUR_MS + Number(offsetMinutes) * MINUTE_MS);
  return {
    unixMs: date.getTime() + hours * HOUR_MS + Number(minute) * MINUTE_MS + seconds * 1000 - offsetMs,
    offsetMs,
  };
}
