// Stands in for kubectl. Its kubeconfig holds the cluster's objects, and the faults to play, in turn, for each path.
import { appendFileSync, readFileSync } from "node:fs";
import { answer } from "./fake-api.mjs";

const words = process.argv.slice(2);
const kubeconfig = words[0].replace("--kubeconfig=", "");
const { objects, faults = {}, server = "https://fake" } = JSON.parse(readFileSync(kubeconfig, "utf8"));
appendFileSync(`${kubeconfig}.calls`, `${words.slice(1).join(" ")}\n`);

const path = words.at(-1);
const calls = readFileSync(`${kubeconfig}.calls`, "utf8").split("\n");
const fault = faults[path.split("?")[0]]?.[calls.filter((call) => call.endsWith(` ${path}`)).length - 1] ?? {};
const { status = 200, complaint, reply, hangs } = fault;

if (path === "current-context") console.log("fake");
else if (words.includes("config")) console.log(server);
else {
  if (status !== null)
    console.error(
      `I0101 00:00:00.000000       1 round_trippers.go:632] "Response" verb="GET" url="${path}" status="${status}"`,
    );
  if (complaint) console.error(complaint);
  if (hangs) setTimeout(() => {}, 60_000);
  else if (status === 200 && !complaint)
    process.stdout.write(reply ?? JSON.stringify(answer(objects, path.replace(/^.*?(?=\/(?:api|version))/, ""))));
  else process.exitCode = 1;
}
