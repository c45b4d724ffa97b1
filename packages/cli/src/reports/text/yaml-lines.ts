import { Document, isCollection, visit } from "yaml";

const WIDEST_ON_ONE_LINE = 90;

/** Small maps and lists go on one line, as in a hand-written scenario. */
export function yamlLines(value: unknown): string[] {
  const document = new Document(JSON.parse(JSON.stringify(value)));
  visit(document, (_, node, parents) => {
    if (isCollection(node) && parents.length > 3) node.flow = JSON.stringify(node).length <= WIDEST_ON_ONE_LINE;
  });
  return document.toString({ lineWidth: 0 }).trimEnd().split("\n");
}
