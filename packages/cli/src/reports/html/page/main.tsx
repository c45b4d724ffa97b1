// Runs in the browser: takes over the HTML that is already there, and adds the playback.
import { hydrate, render } from "preact";
import { DATA_ID, type PageData, ROOT_ID } from "../page-data.ts";
import { Player } from "./player/player.tsx";
import { Report } from "./report.tsx";

const packed = Uint8Array.from(atob(document.getElementById(DATA_ID)!.textContent!), (byte) => byte.charCodeAt(0));
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
const data: PageData = await new Response(unpacked).json();

const root = document.getElementById(ROOT_ID)!;
// Hydrating first keeps whatever the reader has already opened or focused.
hydrate(<Report data={data} />, root);
render(<Report data={data} Player={Player} />, root);
