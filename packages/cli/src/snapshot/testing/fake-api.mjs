// Answers discovery and paged lists from an array of objects.
const pluralOf = (kind) => `${kind.toLowerCase().replace(/s$/, "se").replace(/y$/, "ie")}s`;

export function answer(objects, path) {
  const { pathname, searchParams } = new URL(path, "http://unused");
  const versions = [...new Set(objects.map(({ apiVersion }) => apiVersion))].filter((version) => version !== "v1");
  if (pathname === "/version") return { gitVersion: "v1.34.3-acme.1" };
  if (pathname === "/apis") {
    const names = [...new Set(versions.map((version) => version.split("/")[0]))];
    const versionsOf = (name) => versions.filter((version) => version.startsWith(`${name}/`));
    return {
      groups: names.map((name) => ({ name, versions: versionsOf(name).map((groupVersion) => ({ groupVersion })) })),
    };
  }
  const [, apiVersion, plural] = /^\/(?:api|apis)\/(v1|[^/]+\/[^/]+)(?:\/(.*))?$/.exec(pathname);
  const served = objects.filter((object) => object.apiVersion === apiVersion);
  if (!plural) return { resources: served.map(({ kind }) => ({ kind, name: pluralOf(kind) })) };
  const all = served.filter(({ kind }) => pluralOf(kind) === plural);
  const start = Number(searchParams.get("continue")?.replace("from+", "") ?? 0);
  const end = start + Number(searchParams.get("limit"));
  const items = all.slice(start, end).map(({ apiVersion: _version, kind: _kind, ...item }) => item);
  return { metadata: end < all.length ? { continue: `from+${end}` } : {}, items };
}
