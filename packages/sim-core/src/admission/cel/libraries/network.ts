// URLs, IP addresses and CIDRs, as strict as Go's parsers.
import { groupBy } from "../../../support/collections.ts";
import { fail } from "../language/errors.ts";
import { define } from "../language/library.ts";
import { Opaque, type Payloads } from "../language/values.ts";

type Ip = Payloads["ip"];
type Cidr = Payloads["cidr"];

const URL_SYNTAX = /^(?:([A-Za-z][A-Za-z\d+.-]*):|(?=\/))(?:\/\/(?:[^/?#@]*@)?([^/?#]*))?([^?#]*)(?:\?([^#]*))?/;
const HOST_SYNTAX = /^(?:\[([^\]]*)\]|([^\s:]*))(?::(\d*))?$/;
const LONGEST_IP = 45;

function parseUrl(text: string): Payloads["url"] | undefined {
  const [whole, scheme = "", host = "", path = "", query = ""] = URL_SYNTAX.exec(text) ?? [];
  if (whole === undefined || !HOST_SYNTAX.test(host) || /%(?![\da-f]{2})/i.test(path)) return undefined;
  return {
    scheme: scheme.toLowerCase(),
    host,
    path: path.startsWith("/") ? path.replace(/\p{Surrogate}/gu, "\ufffd") : "",
    query,
  };
}

const joinParts = (parts: bigint[], width: bigint) => parts.reduce((address, part) => (address << width) | part, 0n);

function parseIp(text: string): Ip | undefined {
  if (text.length > LONGEST_IP) return undefined;
  if (!text.includes(":")) {
    const parts = text.split(".");
    const valid = parts.length === 4 && parts.every((part) => /^(0|[1-9]\d{0,2})$/.test(part) && Number(part) < 256);
    return valid ? { bits: 32, address: joinParts(parts.map(BigInt), 8n) } : undefined;
  }
  const [head = [], tail, extra] = text.split("::").map((half) => (half === "" ? [] : half.split(":")));
  const missing = 8 - head.length - (tail?.length ?? 0);
  if (extra || (tail ? missing < 1 : missing !== 0)) return undefined;
  const groups = [...head, ...Array<string>(missing).fill("0"), ...(tail ?? [])];
  if (!groups.every((group) => /^[\da-f]{1,4}$/i.test(group))) return undefined;
  const address = joinParts(
    groups.map((group) => BigInt(`0x${group}`)),
    16n,
  );
  const isMappedIpv4 = address >> 32n === 0xffffn;
  return isMappedIpv4 ? undefined : { bits: 128, address };
}

function formatIp({ bits, address }: Ip): string {
  const [count, width] = bits === 32 ? [4, 8] : [8, 16];
  const parts = Array.from({ length: count }, (_, at) =>
    BigInt.asUintN(width, address >> BigInt(bits - width * (at + 1))),
  );
  if (bits === 32) return parts.join(".");
  const text = parts.map((part) => part.toString(16)).join(":");
  const [zeros] = [...text.matchAll(/(?:^|:)0(?::0)+(?::|$)/g)].sort(
    (a, b) => b[0].split("0").length - a[0].split("0").length,
  );
  return zeros ? `${text.slice(0, zeros.index)}::${text.slice(zeros.index + zeros[0].length)}` : text;
}

function parseCidr(text: string): Cidr | undefined {
  const [, address = "", length] = /^([^/]*)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const parsed = parseIp(address);
  return parsed && Number(length) <= parsed.bits ? { ...parsed, prefixLength: Number(length) } : undefined;
}

const ip = (text: string) => parseIp(text) ?? fail(`IP Address "${text}" parse error during conversion from string`);
const cidr = (text: string) =>
  parseCidr(text) ?? fail(`network address "${text}" parse error during conversion from string`);

function masked(network: Cidr, address = network.address): bigint {
  const hostBits = BigInt(network.bits - network.prefixLength);
  return (address >> hostBits) << hostBits;
}

const containsIp = (network: Cidr, { bits, address }: Ip) =>
  network.bits === bits && masked(network, address) === masked(network);
const containsCidr = (network: Cidr, other: Cidr) =>
  network.prefixLength <= other.prefixLength && containsIp(network, other);
const within =
  (...networks: string[]) =>
  (address: Ip) =>
    networks.some((network) => containsIp(cidr(network), address));

const isUnspecified = ({ address }: Ip) => address === 0n;
const isLoopback = within("127.0.0.0/8", "::1/128");
const isLinkLocal = within("169.254.0.0/16", "fe80::/10");
const isGroupAddress = within("224.0.0.0/4", "255.255.255.255/32", "ff00::/8");
const isLinkLocalMulticast = (value: Ip) =>
  within("224.0.0.0/24")(value) || ((value.address >> 112n) & 0xff0fn) === 0xff02n;

export const networkLibrary = [
  define(
    "url",
    ["string"],
    (text) =>
      new Opaque(
        "url",
        parseUrl(text) ??
          fail(`URL parse error during conversion from string: parse "${text}": invalid URI for request`),
      ),
  ),
  define("isURL", ["string"], (text) => parseUrl(text) !== undefined),
  define(".getScheme", ["url"], ({ scheme }) => scheme),
  define(".getHost", ["url"], ({ host }) => host),
  define(".getHostname", ["url"], ({ host }) => host.replace(HOST_SYNTAX, "$1$2")),
  define(".getPort", ["url"], ({ host }) => host.replace(HOST_SYNTAX, "$3")),
  define(".getEscapedPath", ["url"], ({ path }, { meter }) => {
    meter.chargeText(path.length);
    return encodeURI(path).replaceAll("%25", "%");
  }),
  define(".getQuery", ["url"], ({ query }, { meter }) => {
    meter.charge(query.length);
    const byName = groupBy(new URLSearchParams(query), ([name]) => name);
    return new Map([...byName].map(([name, pairs]) => [name, pairs.map(([, value]) => value)]));
  }),
  define("ip", ["string"], (text) => new Opaque("ip", ip(text))),
  define("isIP", ["string"], (text) => parseIp(text) !== undefined),
  define("ip.isCanonical", ["string"], (text) => formatIp(ip(text)) === text),
  define("string", ["ip"], formatIp),
  define(".family", ["ip"], ({ bits }) => (bits === 32 ? 4n : 6n)),
  define(".isUnspecified", ["ip"], isUnspecified),
  define(".isLoopback", ["ip"], isLoopback),
  define(".isLinkLocalUnicast", ["ip"], isLinkLocal),
  define(".isLinkLocalMulticast", ["ip"], isLinkLocalMulticast),
  define(
    ".isGlobalUnicast",
    ["ip"],
    (value) => ![isUnspecified, isLoopback, isLinkLocal, isGroupAddress].some((test) => test(value)),
  ),
  define("cidr", ["string"], (text) => new Opaque("cidr", cidr(text))),
  define("isCIDR", ["string"], (text) => parseCidr(text) !== undefined),
  define("string", ["cidr"], (network) => `${formatIp(network)}/${network.prefixLength}`),
  define(".containsIP", ["cidr", "ip"], containsIp),
  define(".containsIP", ["cidr", "string"], (network, text) => containsIp(network, ip(text))),
  define(".containsCIDR", ["cidr", "cidr"], containsCidr),
  define(".containsCIDR", ["cidr", "string"], (network, text) => containsCidr(network, cidr(text))),
  define(".ip", ["cidr"], ({ bits, address }) => new Opaque("ip", { bits, address })),
  define(".masked", ["cidr"], (network) => new Opaque("cidr", { ...network, address: masked(network) })),
  define(".prefixLength", ["cidr"], ({ prefixLength }) => BigInt(prefixLength)),
];
